/** A terrain lives in one thread, which fetches or makes each tile once. Others ask it for copies. */

import type { PartTile, RemoteTile, TerrainDescription } from '../../wasm/shadecast.js';

export type { RemoteTile };

/** How a job's input names a terrain of the page. */
export interface LentTerrain {
  /** The number of the loan. */
  lent: number;
  whole: TerrainDescription;
  /** Its bare ground, if it has buildings or trees. */
  bare?: TerrainDescription;
}

export const isLent = (member: unknown): member is LentTerrain =>
  typeof member === 'object' && member !== null && 'lent' in member;

/** How a worker asks for a tile of a terrain that the page has lent it. */
export interface TileRequest {
  lent: number;
  of: 'whole' | 'bare';
  tile: PartTile;
}

/** The class `WebTerrain` of either module. */
interface TerrainClass<Handle> {
  remote(
    description: TerrainDescription,
    request: (tile: PartTile) => { tile: Promise<RemoteTile>; cancel(): void },
    release: () => void,
    bare?: Handle | null,
  ): Handle;
}

/** A terrain whose tiles `request` gets from another thread. `release` is called when its last user has gone. */
export function remoteTerrain<Handle>(
  terrains: TerrainClass<Handle>,
  description: TerrainDescription,
  request: (tile: PartTile, signal: AbortSignal) => Promise<RemoteTile>,
  { bare, release = () => {} }: { bare?: Handle; release?: () => void } = {},
): Handle {
  const ask = (tile: PartTile) => {
    const controller = new AbortController();
    return { tile: request(tile, controller.signal), cancel: () => controller.abort() };
  };
  return terrains.remote(description, ask, release, bare);
}
