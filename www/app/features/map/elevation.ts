/** The elevation source on the map: the chosen one, or the built-in sample while that cannot be had. */

import { computed, effect } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { Terrain } from 'shadecast';
import type { ShadedMap } from '../../kit/map/context';
import type { Position } from '../../kit/map/position';
import { elevationAdvice } from '../../kit/text/faults';
import { notify, withdraw, type Action } from '../../kit/work/notices';
import { reviseFirstTime } from '../../model/question/clock';
import { pin } from '../../model/question/pin';
import { hasSavedAreas, outage, sourceAttempts, sourceTerrain, tryElevationAgain } from '../../model/scene/source';
import { terrain } from '../../model/scene/surface';
import { config, SAMPLE, SAMPLE_PLACE, type Elevation } from '../../model/settings/config';
import { view } from '../../model/view/view';
import { belowSeaLevel, elevationId } from './choices';
import { followTiles, SLOW_MS } from './tiles';

type Camera = Position & { zoom: number };

export const elevations = computed(() => {
  const listed = config.value.elevation;
  return listed.some(({ id }) => id === SAMPLE.id) ? listed : [...listed, SAMPLE];
});

export const chosenElevation = computed((): Elevation => {
  const id = elevationId.value;
  if (id === null) return elevations.value[0]!;
  return elevations.value.find((entry) => entry.id === id) ?? { id, name: id, source: id };
});

const DEFAULT_VIEW = view.peek();
/** Where the app has put the map of its own accord. A view that a link or the person chose is never given up. */
let ownView: Position | undefined;
/** The opening of the chosen source, if the app has started on the sample without waiting for it. */
let late: Promise<Terrain> | undefined;

/** The first terrain: the chosen source, or the sample if the source fails or takes longer than `SLOW_MS`. */
export async function openChosenElevation(): Promise<Terrain> {
  if (view.peek() === DEFAULT_VIEW) ownView = DEFAULT_VIEW;
  const opening = openChosen();
  if (chosenElevation.peek().id === SAMPLE.id) return opening;
  try {
    const opened = await Promise.race([opening, new Promise<void>((resolve) => setTimeout(resolve, SLOW_MS))]);
    if (opened) return opened;
    late = opening;
    outage.value = {};
  } catch (cause) {
    outage.value = { cause };
  }
  return Terrain.open(SAMPLE.source);
}

const openChosen = () => Terrain.open(chosenElevation.peek().source, { belowSeaLevel: belowSeaLevel.peek() });

/** Where to look at a source that covers only part of the world. */
export function homeOf({ info: { center, bounds } }: Terrain): Camera | undefined {
  if (center && bounds) return { lng: center[0], lat: center[1], zoom: center[2] };
  if (!bounds || bounds[2] - bounds[0] >= 359) return undefined;
  const [west, south, east, north] = bounds;
  return { lng: (west + east) / 2, lat: (south + north) / 2, zoom: Math.log2(720 / (east - west)) };
}

function covers({ info: { bounds } }: Terrain, { lng, lat }: Position): boolean {
  return !bounds || (lng >= bounds[0] && lat >= bounds[1] && lng <= bounds[2] && lat <= bounds[3]);
}

function isOwnView(): boolean {
  const { lng, lat } = view.peek();
  return !!ownView && !pin.peek() && Math.hypot(lng - ownView.lng, lat - ownView.lat) < 1e-4;
}

function look(map: MapLibreMap, at?: Camera): void {
  if (!at) return;
  map.jumpTo({ center: [at.lng, at.lat], zoom: at.zoom });
  ownView = at;
  reviseFirstTime();
}

/**
 * Shows the chosen source, and says when it is out of reach or has no data in view. `asNewStep` makes a change that the
 * browser's Back button undoes.
 */
export function followElevation({ map, shade }: ShadedMap, asNewStep: (change: () => void) => void): void {
  ownView &&= view.peek();
  /** Counts the openings, so that an opening can tell when a later one has overtaken it. */
  let latest = 0;

  /** `goThere` moves even a chosen view to the data, for the person has just asked for this source. */
  async function show(opening: Promise<Terrain>, goThere: boolean) {
    const mine = ++latest;
    const timer = setTimeout(() => mine === latest && !outage.peek() && void standIn({}), SLOW_MS);
    try {
      const opened = await opening.finally(() => clearTimeout(timer));
      if (mine !== latest) return;
      const fromSample = outage.peek() && isOwnView();
      outage.value = null;
      sourceTerrain.value = opened;
      if (fromSample && !goThere) look(map, homeOf(opened) ?? DEFAULT_VIEW);
      else if (goThere && !covers(opened, view.peek())) look(map, homeOf(opened));
    } catch (cause) {
      if (mine === latest) await standIn({ cause });
    }
  }

  async function standIn(why: { cause?: unknown }) {
    const mine = latest;
    const reported = (outage.value = why);
    const sample = await Terrain.open(SAMPLE.source).catch(() => undefined);
    if (!sample || mine !== latest || outage.peek() !== reported) return;
    sourceTerrain.value = sample;
    if (isOwnView() && !covers(sample, view.peek())) look(map, homeOf(sample));
  }

  if (late) void show(late, false);
  let shown = { source: chosenElevation.peek().source, attempts: 0, land: belowSeaLevel.peek() };
  effect(() => {
    const before = shown;
    const { source } = chosenElevation.value;
    shown = { source, attempts: sourceAttempts.value, land: belowSeaLevel.value };
    if (source === before.source && shown.attempts === before.attempts && shown.land === before.land) return;
    if (outage.peek()) outage.value = {};
    void show(openChosen(), source !== before.source);
  });

  followTiles(shade, {
    retry: tryElevationAgain,
    onNothingDelivered: (cause) =>
      !outage.peek() && !hasSavedAreas.peek() && chosenElevation.peek().id !== SAMPLE.id && void standIn({ cause }),
  });
  addEventListener('online', () => outage.peek() && tryElevationAgain.run());
  reportCoverage(map, { label: 'Show the sample', run: () => asNewStep(() => (elevationId.value = SAMPLE.id)) });
}

function reportCoverage(map: MapLibreMap, showSample: Action): void {
  const outside = computed(() => {
    const bounds = terrain.value!.info.bounds;
    const centre = view.value;
    return !!bounds && !covers(terrain.value!, centre) && !map.getBounds().intersects(bounds);
  });
  const onSample = computed(() => covers(sourceTerrain.value!, view.value) && !!homeOf(sourceTerrain.value!));

  effect(() => {
    if (!outage.value) return withdraw('source');
    const { cause } = outage.value;
    const { name } = chosenElevation.value;
    const state = cause ? `is not available. ${elevationAdvice(cause)}` : 'has not answered yet.';
    const meanwhile = onSample.value
      ? `Meanwhile this is the built-in sample, ${SAMPLE_PLACE}.`
      : 'Hatched ground is unknown.';
    const action = [cause ? [tryElevationAgain] : [], onSample.value ? [] : [showSample]].flat();
    notify('source', `The elevation “${name}” ${state} ${meanwhile}`, { cause, action, standing: true });
  });
  effect(() => {
    if (!outside.value || outage.value) return withdraw('bounds');
    const action = { label: 'Go to the data', run: () => look(map, homeOf(terrain.peek()!)) };
    notify('bounds', 'This elevation source has no data here; hatched ground is unknown.', { action, standing: true });
  });
}
