import type { LngLat } from './lng-lat.js';
import { wasm } from './wasm.js';

/** The centre of the sun's disc, in degrees. */
export interface SunPosition {
  /** Above the horizontal, with refraction at sea level. */
  altitude: number;
  /** Clockwise from north. */
  azimuth: number;
}

const [EARLIEST, LATEST] = [Date.UTC(1000, 0, 3), Date.UTC(2999, 11, 29)];

/** The milliseconds of a date for which the sun can be placed. */
export function timeOf(date: Date): number {
  const time = date instanceof Date ? date.getTime() : NaN;
  if (time >= EARLIEST && time <= LATEST) return time;
  throw new RangeError(`"${String(date)}" is not a Date in the years 1000 to 2999.`);
}

/** Where the sun stands. Await `init()` first. */
export function sunPosition(date: Date, at: LngLat): SunPosition {
  const [altitude, azimuth] = wasm().sunPosition(timeOf(date), at.lng, at.lat);
  return { altitude: altitude!, azimuth: azimuth! };
}
