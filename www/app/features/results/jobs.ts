/** Works out a table, or opens one, and makes the files that go with it. */

import { batch, signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { readResult, writeResult, type AskOptions, type Query, type ResultTable, type SceneSpec } from 'shadecast';
import { frame, seenBounds } from '../../kit/map/frame';
import type { Position } from '../../kit/map/position';
import { fileName } from '../../kit/text/names';
import { withProgress } from '../../kit/work/job';
import { notify, notifyFailure, withdraw } from '../../kit/work/notices';
import { resource } from '../../kit/work/resource';
import { save } from '../../kit/work/save';
import { date, year } from '../../model/question/clock';
import { zone } from '../../model/question/time';
import { streetSource } from '../../model/scene/street-source';
import { askScene, shownSpec } from '../../model/scene/surface';
import { weather } from '../../model/scene/weather';
import { panel } from '../../model/view/workspace';
import { resultFile, type Job } from './state';

export const job = signal<Job>('roofs');

export const settings = {
  /** Of a panel, in metres. */
  width: signal(1.13),
  length: signal(1.72),
  watts: signal(430),
  edge: signal(0.5),
  rackTilt: signal(15),
  days: signal<'day' | 'month' | 'year'>('day'),
  spacing: signal(1.5),
  /** The whole hours between which streets are looked at. */
  from: signal(11),
  to: signal(16),
};

/** The most metres across the view for each job. The command line takes more. */
const WIDEST = { roofs: 2500, facades: 600, streets: 4000 };

/** What is at hand of a table that was made or opened during this visit. */
const known = new WeakMap<File, Shown>();
type Shown = ResultTable & { glb?: Uint8Array<ArrayBuffer> };

export const shown = resource<Shown>((signal) => {
  const file = resultFile.value;
  return file && (known.has(file) ? Promise.resolve(known.get(file)!) : readResult(file, { signal }));
}, resultFile);

function show(map: MapLibreMap, file: File, table: Shown): void {
  known.set(file, table);
  batch(() => {
    [resultFile.value, job.value, panel.value] = [file, table.legend.kind, 'results'];
  });
  // Walls are seen from the side, and all else from above.
  map.jumpTo({ pitch: table.legend.kind === 'facades' ? Math.max(map.getPitch(), 55) : 0 });
}

function frameRows(map: MapLibreMap, { features }: ResultTable): void {
  const numbers = features.flatMap(({ geometry }) => geometry.coordinates.flat(3));
  frame(
    map,
    { lng: numbers.filter((_, index) => index % 2 === 0), lat: numbers.filter((_, index) => index % 2) },
    18.5,
  );
}

export async function openResult(map: MapLibreMap, file: File): Promise<void> {
  const table = await withProgress(`Reading ${file.name}`, ({ signal }) => readResult(file, { signal }));
  if (!table) return;
  show(map, file, table);
  frameRows(map, table);
}

/** The scene on the map, in the person's weather. */
export function specInWeather(): SceneSpec {
  const spec = shownSpec();
  const layer =
    weather.value && ({ kind: 'weather', source: weather.value.weather, name: weather.value.file.name } as const);
  return { ...spec, layers: [...(spec.layers ?? []), ...(layer ? [layer] : [])] };
}

function periodOf(days: typeof settings.days.value) {
  const first = date.value.with({
    day: { day: date.value.day, month: 1, year: 1 }[days],
    month: days === 'year' ? 1 : date.value.month,
  });
  return {
    from: first.toString(),
    to: first
      .add({ [`${days}s`]: 1 })
      .subtract({ days: 1 })
      .toString(),
  };
}

type Buildings = Extract<Query, { ask: 'roofs' }>['buildings'];

function roofsQuery(buildings: Buildings) {
  const { width, length, watts, edge, rackTilt } = settings;
  const size: [number, number] = [width.value, length.value];
  const panels = { size, watts: watts.value, edge: edge.value, rackTilt: rackTilt.value };
  return { ask: 'roofs', buildings, panels, year: year.value } as const;
}

async function answerOf(asked: Job, buildings: Buildings, options: AskOptions): Promise<ResultTable<object>> {
  const { days, spacing, from, to } = settings;
  const [spec, period] = [specInWeather(), periodOf(days.value)];
  if (asked === 'roofs') return askScene(spec, { ...roofsQuery(buildings), layout: true }, options);
  if (asked === 'facades')
    return askScene(spec, { ask: asked, buildings, period, spacing: spacing.value, glb: true }, options);
  const where = { streets: await streetSource(options), bounds: buildings?.bounds };
  return askScene(
    spec,
    { ask: asked, ...where, period, between: `${from.value}:00-${to.value}:00`, outlines: true },
    options,
  );
}

/** For the building `at` a place, or else for all that is in view. */
export async function workOut(map: MapLibreMap, asked: Job, at?: Position): Promise<void> {
  withdraw('results');
  const seen = await seenBounds(map);
  if (!at && seen.getNorthWest().distanceTo(seen.getSouthEast()) > Math.SQRT2 * WIDEST[asked]) {
    return notify(
      'results',
      `Zoom in first: the app works out ${asked} for a view of up to ${WIDEST[asked].toLocaleString('en')} m across.`,
    );
  }
  const bounds = seen.toArray().flat() as [number, number, number, number];
  const buildings = at ? { at: [{ lon: at.lng, lat: at.lat }] } : { bounds };
  try {
    const table = await withProgress(`Shading ${asked}`, (work) =>
      answerOf(asked, buildings, { timeZone: zone.value, ...work }),
    );
    if (!table) return;
    show(map, new File([await writeResult(table, 'geojson')], fileName('geojson', asked)), table as Shown);
    if (at) frameRows(map, table as Shown);
  } catch (error) {
    notifyFailure('results', `The ${asked} were not worked out.`, error);
  }
}

/** Saves the file that some work makes. */
export async function saveMade(name: string, make: (options: AskOptions) => Promise<Blob | undefined>): Promise<void> {
  withdraw('results');
  try {
    const content = await withProgress(`Making ${name}`, (work) => make({ timeZone: zone.value, ...work }));
    if (content) save(name, content);
  } catch (error) {
    notifyFailure('results', 'The file was not made.', error);
  }
}

/** That of the building at a place. */
export function saveSheet(at: { lon: number; lat: number }): Promise<void> {
  return saveMade(fileName('html', 'roof-sheet'), async (options) => {
    const { sheet = '' } = await askScene(specInWeather(), { ...roofsQuery({ at: [at] }), sheet: true }, options);
    return new Blob([sheet], { type: 'text/html' });
  });
}
