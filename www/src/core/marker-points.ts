import type { WebMarkers } from '../../wasm/shadecast.js';
import { wasm } from './wasm.js';

/** A marker's index is its place in these lists. They are kept, not copied. */
export interface MarkerPoints {
  lng: ArrayLike<number>;
  lat: ArrayLike<number>;
  /** Metres above the ground, for all or for each: 0 if absent. */
  height?: number | ArrayLike<number>;
}

const MAX_MARKERS = 16_000_000;

/** The module's memory never shrinks, so points go in a piece at a time. */
const PIECE = 65_536;

export function checkPoints({ lng, lat, height = 0 }: MarkerPoints): void {
  if (
    !(lng?.length >= 0) ||
    lng.length !== lat?.length ||
    (typeof height !== 'number' && height.length !== lng.length)
  ) {
    throw new RangeError('Markers need lists `lng` and `lat` of one length, and one `height` or as many.');
  }
  if (lng.length > MAX_MARKERS) {
    throw new RangeError(`A layer takes at most 16 million markers, but got ${lng.length.toLocaleString('en')}.`);
  }
}

/** Puts points into the wasm module. Also returns how many are nowhere on the map. */
export function loadPoints({ lng, lat, height = 0 }: MarkerPoints): [WebMarkers, number] {
  const handle = new (wasm().WebMarkers)(lng.length);
  let dropped = 0;
  for (let start = 0; start < lng.length; start += PIECE) {
    const piece = (list: ArrayLike<number>) => {
      const numbers = new Float64Array(Math.min(PIECE, lng.length - start));
      // A null in a plain array is no zero.
      for (let i = 0; i < numbers.length; i++) numbers[i] = list[start + i] ?? NaN;
      return numbers;
    };
    const heights = new Float32Array(typeof height === 'number' ? [height] : piece(height));
    dropped = handle.append(piece(lng), piece(lat), heights);
  }
  return [handle, dropped];
}
