import { timeOf } from '../core/sun.js';
import type { Terrain } from '../core/terrain.js';
import { sightOf, stoppable, type SightOptions, type WorkOptions } from './work.js';

export interface Positions {
  lng: ArrayLike<number>;
  lat: ArrayLike<number>;
  /** Metres above the ground, for all of them. */
  height?: number;
}

const MAX_POINTS = 16_000_000;

/** For each position anywhere on earth: 0 in shade, 1 in sun, 2 where the terrain has no ground. */
export async function sunStates(
  terrain: Terrain,
  { lng, lat, height }: Positions,
  date: Date,
  options: SightOptions & WorkOptions = {},
): Promise<Uint8Array> {
  if (lng.length !== lat.length)
    throw new RangeError(`There are ${lng.length} longitudes but ${lat.length} latitudes.`);
  if (lng.length > MAX_POINTS) throw new RangeError('There may be 16 million positions at most.');
  const { signal, onProgress = () => {} } = options;
  const doubles = (values: ArrayLike<number>) => (values instanceof Float64Array ? values : Float64Array.from(values));
  return stoppable(signal, (stop) => {
    const sight = sightOf({ ...options, height: height ?? options.height });
    return terrain.handle.states(doubles(lng), doubles(lat), timeOf(date), sight, onProgress, stop);
  });
}
