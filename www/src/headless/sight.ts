import type { Sight } from '../../wasm/shadecast_answers.js';
import type { Cancellable } from '../core/work.js';

/** How lines of sight are taken. */
export interface SightOptions extends Sight, Cancellable {}

/** @internal */
export function checkZoom(zoom?: number): number | undefined {
  if (zoom === undefined || (Number.isInteger(zoom) && zoom >= 0 && zoom <= 22)) return zoom;
  throw new RangeError(`The terrain zoom must be a whole number from 0 to 22, but is ${zoom}.`);
}

/** @internal The members that a worker needs. */
export function checkSight({ height, heightFrom, facing, zoom, maxTiles }: Sight): Sight {
  if (!['auto', 'surface', 'ground', 'sea'].includes(heightFrom ?? 'auto')) {
    throw new RangeError(`heightFrom must be 'auto', 'surface', 'ground' or 'sea', but is ${heightFrom}.`);
  }
  return { height, heightFrom, facing, zoom: checkZoom(zoom), maxTiles };
}
