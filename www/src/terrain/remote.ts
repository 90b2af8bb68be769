import type { PartTile, TerrainDescription, WebTerrain } from '../../wasm/shadecast.js';
import type { WebTerrain as WorkersTerrain } from '../../wasm/shadecast_answers.js';
import { wasm } from '../core/wasm.js';
import { remoteTerrain } from '../rpc/terrains.js';
import { run, type Kept } from '../threads/run.js';
import { Terrain } from './terrain.js';

/** @internal The page's view of a terrain that a job has made and kept in its worker. */
export function madeIn(
  { terrain, description }: { terrain: Kept<WorkersTerrain>; description: TerrainDescription },
  bare?: WebTerrain,
): Terrain {
  const request = (tile: PartTile, signal: AbortSignal) => run('tile', { terrain, tile }, { signal });
  return new Terrain(remoteTerrain(wasm().WebTerrain, description, request, { bare, release: () => terrain.free() }));
}
