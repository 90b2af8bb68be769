import type { Body, MoonPosition, SkyColors } from '../../wasm/shadecast.js';
import type { LngLat } from './lng-lat.js';
import { timeOf, type Span } from './sun.js';
import { wasm } from './wasm.js';

export type { Body, MoonPosition };

/** @internal */
export function checkBody(body: Body): Body {
  if (['sun', 'moon'].includes(body)) return body;
  throw new RangeError(`The body is 'sun' or 'moon', not "${body}".`);
}

/** Where the moon stands. Await `init()` first. */
export function moonPosition(date: Date, at: LngLat): MoonPosition {
  return wasm().moonPosition(timeOf(date), at.lng, at.lat);
}

/** The name of the moon's phase, such as `waxing crescent` or `full moon`. Await `init()` first. */
export const moonPhase = (date: Date): string => wasm().moonPhase(timeOf(date));

/** When the moon is up over a flat horizon, within a period of up to a year. Await `init()` first. */
export function moonSpans(from: Date, to: Date, at: LngLat): Span[] {
  return wasm().moonSpans(timeOf(from), timeOf(to), at.lng, at.lat);
}

/** The natural look's sky under a sun so many degrees high, each from 0 to 1. Await `init()` first. */
export function skyColors(altitude: number): SkyColors {
  return wasm().skyColors(altitude);
}
