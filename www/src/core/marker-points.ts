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
const PIECE = 32_768;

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

/** Points on their way into the wasm module. */
export class PointLoader {
  readonly handle: WebMarkers;
  /** How many of those so far are nowhere on the map. */
  dropped = 0;
  #start = 0;

  constructor(private readonly points: MarkerPoints) {
    this.handle = new (wasm().WebMarkers)(points.lng.length);
  }

  /** Whether more than a moment's work is left. */
  get isBusy(): boolean {
    return this.points.lng.length - this.#start > PIECE;
  }

  /** Goes on for about so long, or to the end. */
  load(milliseconds = Infinity): this {
    const [{ lng, lat, height = 0 }, end] = [this.points, performance.now() + milliseconds];
    for (; this.#start < lng.length && performance.now() < end; this.#start += PIECE) {
      const heights = new Float32Array(typeof height === 'number' ? [height] : this.#piece(height));
      this.dropped = this.handle.append(this.#piece(lng), this.#piece(lat), heights);
    }
    return this;
  }

  #piece(list: ArrayLike<number>): Float64Array {
    const numbers = new Float64Array(Math.min(PIECE, list.length - this.#start));
    // A null in a plain array is no zero.
    for (let i = 0; i < numbers.length; i++) numbers[i] = list[this.#start + i] ?? NaN;
    return numbers;
  }
}
