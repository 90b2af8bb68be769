/** The open route. It starts at the app's own time, so the time ruler tries other starts. */

import { batch, computed, signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { readRoute } from 'shadecast';
import { frame } from '../../kit/map/frame';
import { runsOfLight, showRuns } from '../../kit/map/runs';
import { OwnedState } from '../../kit/state/owned';
import { MINUTE } from '../../kit/text/calendar';
import { withProgress } from '../../kit/work/job';
import { resource } from '../../kit/work/resource';
import { day } from '../../model/question/clock';
import { mode } from '../../model/question/mode';
import { seek, time } from '../../model/question/time';
import { terrain } from '../../model/scene/surface';
import { panel } from '../../model/view/workspace';

export const CHART_STEP = 15 * MINUTE;

export const routeFile = signal<File | null>(null);

const ofRoute = new OwnedState();
/** Whether the route is walked at its own recorded times, or at a pace. */
export const timing = ofRoute.signal<'own' | 'pace'>('own');
// The usual pace is Naismith's rule, which the library and the command line take too.
/** In km/h, on the flat. */
export const speed = ofRoute.signal(5);
export const SPEEDS = { min: 0.5, max: 200 };
/** In metres of ascent an hour. */
export const climb = ofRoute.signal(600);
export const CLIMBS = { min: 50, max: 5000 };

/** Replaces the route. The timing and the pace of the old route go with it. */
export function showRoute(file: File | null): void {
  batch(() => {
    ofRoute.forget();
    routeFile.value = file;
  });
}

export const route = resource((signal) => {
  const file = routeFile.value;
  const ground = terrain.value;
  return file && ground && readRoute(file, ground, { signal });
}, routeFile);

const opened = computed(() => route.value.value);
const pace = computed(() =>
  timing.value === 'own' && opened.value?.start ? undefined : { speed: speed.value, climb: climb.value },
);

export const walk = resource((signal) => {
  const track = opened.value;
  return track
    ?.shade({ start: new Date(time.value), pace: pace.value, signal })
    .then((result) => ({ ...result, track }));
});

const dayFrom = computed(() => day.value.from);
const dayTo = computed(() => day.value.to);

export const startChart = resource((signal) => {
  const track = opened.value;
  if (panel.value !== 'route' || !track) return null;
  const starts = Array.from(
    { length: (dayTo.value - dayFrom.value) / CHART_STEP },
    (_, row) => new Date(dayFrom.value + row * CHART_STEP),
  );
  return track.chart(starts, { pace: pace.value, signal }).then((chart) => ({ ...chart, starts, track }));
});

/** Rejects if the file holds no route; the route that was open then stays. */
export async function openRoute(map: MapLibreMap, file: File): Promise<void> {
  const track = await withProgress(`Reading ${file.name}`, ({ signal }) => readRoute(file, terrain.value!, { signal }));
  if (!track) return;
  showRoute(file);
  mode.value = 'shade';
  panel.value = 'route';
  frame(map, track);
  if (track.start) seek(track.start.getTime());
}

/** Draws the route in runs of one sun state. */
export function followRoute(map: MapLibreMap): void {
  const lines = computed(() => (walk.value.value ? runsOfLight(walk.value.value.track, walk.value.value.states) : []));
  showRuns(map, 'route', lines);
}
