import type { WebSight } from '../../wasm/shadecast_answers.js';
import { answers } from './answers.js';

export interface Cancellable {
  /** Stops the work and its requests. The promise then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface WorkOptions extends Cancellable {
  /** Hears the share that is done, from 0 to 1. */
  onProgress?: (share: number) => void;
}

/** How lines of sight are taken. */
export interface SightOptions extends Cancellable {
  /** Metres above the ground, or above the roof that a point is on: 0 if absent. */
  height?: number;
  /**
   * Counts `height` from the topmost surface, the bare ground or sea level instead. With `auto`, the default, a point
   * under a model's balcony or arcade stays under it, and lines and routes stay on the ground.
   */
  heightFrom?: 'auto' | 'surface' | 'ground' | 'sea';
  /**
   * Makes the place an upright surface that faces this way, in degrees clockwise from north. On or in a building,
   * it lies on the outer face of the wall that faces this way, and `height` counts from the ground outside.
   */
  facing?: number;
  /** The terrain zoom, counted in 256 px tiles: the finest that the source has, but 18 at most, if absent. */
  zoom?: number;
  /** Work that needs more elevation tiles is refused before any is fetched: 5,000 if absent. */
  maxTiles?: number;
}

/** Milliseconds of work after which a job looks whether it is cancelled. */
const SLICE = 40;

/** @internal */
export function checkZoom(zoom?: number): number | undefined {
  if (zoom === undefined || (Number.isInteger(zoom) && zoom >= 0 && zoom <= 22)) return zoom;
  throw new RangeError(`The terrain zoom must be a whole number from 0 to 22, but is ${zoom}.`);
}

/** @internal `SightOptions` as a job takes them. */
export type Sight = [
  height: number,
  zoom: number | undefined,
  maxTiles: number,
  facing: number | undefined,
  from: number,
];

/** @internal */
export function checkSight({ height = 0, zoom, maxTiles = 5000, facing, heightFrom }: SightOptions): Sight {
  const from = ['auto', 'surface', 'ground', 'sea'].indexOf(heightFrom ?? 'auto');
  if (from < 0) throw new RangeError(`heightFrom must be 'auto', 'surface', 'ground' or 'sea', but is ${heightFrom}.`);
  return [height, checkZoom(zoom), Math.min(maxTiles, 2 ** 31), facing, from];
}

/** @internal */
export const sightOf = (sight: Sight): WebSight => new (answers().WebSight)(...sight);

/** @internal Calls `step`, which returns the share that is done, until it returns nothing. */
export async function inSlices(step: () => number | undefined, { signal, onProgress }: WorkOptions = {}) {
  signal?.throwIfAborted();
  let due = performance.now() + SLICE;
  for (let share = step(); share !== undefined; share = step()) {
    if (performance.now() < due) continue;
    onProgress?.(share);
    await new Promise((resolve) => setTimeout(resolve));
    signal?.throwIfAborted();
    due = performance.now() + SLICE;
  }
  onProgress?.(1);
}
