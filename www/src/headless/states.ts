import type { ExplainedStates, PositionColumns } from '../../wasm/shadecast_answers.js';
import { checkBody, type Body } from '../core/moon.js';
import { timeOf } from '../core/sun.js';
import type { Cancellable, WorkOptions } from '../core/work.js';
import type { Terrain } from '../terrain/terrain.js';
import { run } from '../threads/run.js';
import { checkSight, type SightOptions } from './sight.js';

export type { ExplainedStates };

export interface Positions {
  lng: ArrayLike<number>;
  lat: ArrayLike<number>;
  /** Metres above the ground, for all of them or for each. */
  height?: number | ArrayLike<number>;
}

const MAX_POINTS = 16_000_000;

const doubles = (values: ArrayLike<number>) => (values instanceof Float64Array ? values : Float64Array.from(values));

/** @internal */
export function checkPositions({ lng, lat }: Positions): PositionColumns {
  if (lng.length !== lat.length)
    throw new RangeError(`There are ${lng.length} longitudes but ${lat.length} latitudes.`);
  if (lng.length > MAX_POINTS) throw new RangeError('There may be 16 million positions at most.');
  return { lng: doubles(lng), lat: doubles(lat) };
}

export type StatesOptions = SightOptions & WorkOptions & { body?: Body };

/**
 * For each position anywhere on earth: 0 in shade, 1 in sun, 2 where the terrain has no ground. It is what `inSun` says
 * of a place that is surveyed there at the same height and zoom. With `body: 'moon'` it is the moon's light.
 */
export async function sunStates(
  terrain: Terrain,
  positions: Positions,
  date: Date,
  options: StatesOptions = {},
): Promise<Uint8Array> {
  return (await look(terrain, positions, date, options, false)).states;
}

/** The states of `sunStates`, with all that goes with them. */
export function explainedStates(
  terrain: Terrain,
  positions: Positions,
  date: Date,
  options: StatesOptions = {},
): Promise<ExplainedStates> {
  return look(terrain, positions, date, options, true);
}

async function look(terrain: Terrain, given: Positions, date: Date, options: StatesOptions, explain: boolean) {
  const positions = checkPositions(given);
  const height = given.height ?? options.height ?? 0;
  const heights = typeof height === 'object' ? doubles(height) : undefined;
  if (heights && heights.length !== positions.lng.length) {
    throw new RangeError(`There are ${positions.lng.length} positions but ${heights.length} heights.`);
  }
  const sight = checkSight({ ...options, height: typeof height === 'object' ? 0 : height });
  const body = checkBody(options.body ?? 'sun');
  return run('states', { terrain, positions, heights, time: timeOf(date), body, options: sight, explain }, options);
}

/** For each position, the metres above sea level at which one stands there, or NaN where the terrain has no ground. */
export async function groundElevations(
  terrain: Terrain,
  positions: Positions,
  options: Omit<SightOptions, 'height'> = {},
): Promise<Float64Array> {
  return run('elevations', { terrain, positions: checkPositions(positions), options: checkSight(options) }, options);
}

/**
 * A terrain zoom for `sunStates` that keeps the elevation to be fetched within bounds, however far apart the positions
 * lie: the finest, up to the usual one, at which they stand on 256 tiles at most.
 */
export async function zoomForPositions(terrain: Terrain, positions: Positions, options?: Cancellable): Promise<number> {
  return run('zoomForPositions', { terrain, positions: checkPositions(positions) }, options);
}
