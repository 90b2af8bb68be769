import { stoppable } from '../core/stop.js';
import type { Cancellable } from '../core/work.js';
import type { Terrain } from './terrain.js';

/** Fetches whatever a terrain needs for one Web Mercator tile of 256 cells, as for filling a cache. */
export async function loadTile(
  terrain: Terrain,
  [z, x, y]: [z: number, x: number, y: number],
  { signal }: Cancellable = {},
): Promise<void> {
  await stoppable(signal, (stop) => terrain.handle.share().intoTerrarium(z, x, y, stop));
}
