import type { Seasons, SunPosition, TimeSpan as Span } from '../../wasm/shadecast.js';
import type { LngLat } from './lng-lat.js';
import { wasm } from './wasm.js';

export type { Seasons, Span, SunPosition };

const [EARLIEST, LATEST] = [Date.UTC(1000, 0, 3), Date.UTC(2999, 11, 29)];

/** The milliseconds of a date for which the sun can be placed. */
export function timeOf(date: Date): number {
  const time = date instanceof Date ? date.getTime() : NaN;
  if (time >= EARLIEST && time <= LATEST) return time;
  throw new RangeError(`"${String(date)}" is not a Date in the years 1000 to 2999.`);
}

/** Where the sun's centre stands, with refraction at sea level. Await `init()` first. */
export function sunPosition(date: Date, at: LngLat): SunPosition {
  return wasm().sunPosition(timeOf(date), at.lng, at.lat);
}

/**
 * When the sun is up over a flat horizon, as almanacs have it, within a period of up to a year. With `altitude`, when
 * its centre is truly higher than so many degrees: -6 gives civil dawn to dusk. Await `init()` first.
 */
export function sunSpans(from: Date, to: Date, at: LngLat, altitude?: number): Span[] {
  return wasm().sunSpans(timeOf(from), timeOf(to), at.lng, at.lat, altitude);
}

/** Over a flat horizon. Dawn and dusk are civil: the sun is then 6° below it. Each is `null` if it does not happen. */
export type SunTimes = Record<'dawn' | 'sunrise' | 'sunset' | 'dusk', Date | null>;

/** A period's first dawn and sunrise, and its last sunset and dusk. Await `init()` first. */
export function sunTimes(from: Date, to: Date, at: LngLat): SunTimes {
  const [day, light] = [sunSpans(from, to, at), sunSpans(from, to, at, -6)];
  const begins = (spans: Span[]) => spans.find(({ start }) => start > from)?.start ?? null;
  const ends = (spans: Span[]) => spans.findLast(({ end }) => end < to)?.end ?? null;
  return { dawn: begins(light), sunrise: begins(day), sunset: ends(day), dusk: ends(light) };
}

/** A year's equinoxes and solstices, to within half a minute. Await `init()` first. */
export function seasons(year: number): Seasons {
  return wasm().seasons(year);
}
