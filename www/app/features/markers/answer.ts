/**
 * The one answer for the markers: each one's own line to the sun, whatever the window or the zoom. The count, the
 * colours, the filter and the export all read it.
 */

import { computed, signal } from '@preact/signals';
import { explainedStates, groundElevations, zoomForPositions, type PointTable, type WorkOptions } from 'shadecast';
import type { MarkerCounts, SunState } from 'shadecast/maplibre';
import { dependOn } from '../../kit/state/depend-on';
import { STATES } from '../../kit/text/points';
import { freshAnswer, resource } from '../../kit/work/resource';
import { shownBody } from '../../model/question/mode';
import { playing, time } from '../../model/question/time';
import { surface, terrain } from '../../model/scene/surface';
import { altitudeColumn, chosenZoom, markerHeight, MAX_HEIGHT, ofTable, points } from './state';

/** More markers than this are traced only when the person asks, since that takes minutes. */
export const MAX_UNASKED = 250_000;
/** The time must stand still for so many milliseconds before tracing begins. */
const REST = 150;
/** Each ray reads few tiles, but markers that lie far apart each have their own. */
export const MAX_TILES = 10_000;

/** Counts requests to try again after a failure. */
export const attempt = signal(0);

/** The terrain zoom and the ground under each marker, which hold for any time. */
export const footing = resource((signal) => {
  const table = points.value?.table;
  const ground = terrain.value;
  const chosen = chosenZoom.value;
  const column = altitudeColumn.value;
  dependOn(attempt);
  if (!table || !ground) return null;
  const find = async () => {
    const zoom = Math.min(chosen ?? (await zoomForPositions(ground, table, { signal })), ground.info.maxZoom);
    if (!column) return { table, ground, zoom };
    const [altitudes, elevations] = await Promise.all([
      table.numbers(column, { signal }),
      groundElevations(ground, table, { zoom, maxTiles: MAX_TILES, signal }),
    ]);
    return { table, ground, zoom, altitudes, lift: liftOf(altitudes, elevations) };
  };
  return find();
});

/**
 * How far each altitude lies above the ground, to a decimetre. A missing altitude, or one below the ground, gives 0.
 */
function liftOf(altitudes: Float64Array, elevations: Float64Array) {
  const metres = altitudes.map((altitude, row) => Math.round(10 * Math.max(altitude - elevations[row]! || 0, 0)) / 10);
  const count = (test: (lift: number) => boolean) => metres.reduce((sum, lift) => sum + Number(test(lift)), 0);
  return { metres, raised: count((lift) => lift > 0), tooHigh: count((lift) => lift > MAX_HEIGHT) };
}

/** The footing of the open table. While a new footing is being found, the last one of the same table stands in. */
const known = computed(() => (footing.value.value?.table === points.value?.table ? footing.value.value : undefined));
const lift = computed(() => known.value?.lift);

export const terrainZoom = computed(() => known.value?.zoom);

const withHeight = (lift: number, height: number) => Math.min(Math.round(1000 * (lift + height)) / 1000, MAX_HEIGHT);

/** Metres above the ground, for all markers or for each. */
export const heights = computed(() => {
  const height = markerHeight.value;
  return lift.value?.metres.map((metres) => withHeight(metres, height)) ?? height;
});

/** A marker's metres above the ground that a pin would find, whose terrain zoom may be finer than a wide table's. */
export async function heightAsPin(row: number): Promise<number> {
  const { table, ground, altitudes } = known.value ?? {};
  if (!table || !ground || !altitudes) return markerHeight.value;
  const elevations = await groundElevations(ground, { lng: [table.lng[row]!], lat: [table.lat[row]!] });
  return withHeight(liftOf(altitudes.subarray(row, row + 1), elevations).metres[0]!, markerHeight.value);
}

/** All that the answer depends on, once that is known. */
export const question = computed(() => {
  const { value, pending } = footing.value;
  if (!value || pending || surface.value.pending || value.table !== points.value?.table) return undefined;
  return { ...value, height: heights.value, time: time.value, body: shownBody.value };
});

export type Question = NonNullable<typeof question.value>;

/** The question for which the person has asked that a large set be traced. */
export const insisted = ofTable.signal<Question | undefined>(undefined);
export const isTooLarge = computed(
  () => (points.value?.table.length ?? 0) > MAX_UNASKED && (!insisted.value || insisted.value !== question.value),
);

/** The share of the markers that has been traced. */
export const progress = signal(0);

/** The states of some rows, or of all, with what they stand on, the assumptions and the warnings. */
export function trace(
  { table, ground, zoom, height, time, body }: Question,
  rows: Uint32Array | null,
  options: WorkOptions,
) {
  const some = (all: Float64Array) => (rows ? Float64Array.from(rows, (row) => all[row]!) : all);
  const positions = {
    lng: some(table.lng),
    lat: some(table.lat),
    height: typeof height === 'number' ? height : some(height),
  };
  return explainedStates(ground, positions, new Date(time), { ...options, body, zoom, maxTiles: MAX_TILES });
}

const tracing = resource((signal) => {
  const asked = !playing.value && !isTooLarge.value && question.value;
  if (!asked) return null;
  progress.value = 0;
  return new Promise((rested) => setTimeout(rested, REST))
    .then(() => trace(asked, null, { signal, onProgress: (share) => (progress.value = share) }))
    .then((found) => ({ asked, ...found, counts: countsOf(found.states) }));
});

function countsOf(states: Uint8Array): MarkerCounts {
  const counts = new Uint32Array(STATES.length);
  for (let row = 0; row < states.length; row++) counts[states[row]!]!++;
  return { shade: counts[0]!, sun: counts[1]!, unknown: counts[2]! };
}

/** The traced states, for the question as it stands. Nothing while the markers' states are provisional. */
export const answer = computed(() => (tracing.value.value?.asked === question.value ? tracing.value.value : undefined));

/** The error that keeps the markers from having an answer. */
export const failure = computed(() => footing.value.error ?? tracing.value.error);

/** A marker's state in the answer, or else as it is drawn. */
export const stateOf = (row: number, drawn: SunState): SunState =>
  answer.value ? STATES[answer.value.states[row]!]! : drawn;

/** The question as it stands now, once the surface and the footing have caught up with it. */
export async function freshQuestion(table: PointTable): Promise<Question | undefined> {
  while (surface.peek().pending || footing.peek().pending)
    await Promise.all([freshAnswer(surface), freshAnswer(footing)]);
  if (footing.peek().error !== undefined) throw footing.peek().error;
  return question.peek()?.table === table ? question.peek() : undefined;
}
