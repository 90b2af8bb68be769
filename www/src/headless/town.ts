/** Trees, and changes to a town. */

import type { FoliageOptions } from '../../wasm/shadecast_answers.js';
import { thingsOf, type Thing } from '../mesh/things.js';
import { Terrain } from '../terrain/terrain.js';
import { madeIn } from '../terrain/remote.js';
import { run } from '../threads/run.js';
import type { VectorChoice, VectorData } from './vectors.js';
import { builtOn, sendGeoJson, type BuiltUp, type GeoJson } from './surface.js';
import type { Cancellable } from '../core/work.js';

export interface TreesOptions extends FoliageOptions, VectorChoice, Cancellable {}

/**
 * `terrain` with trees on its bare ground: points with `height` and `diameter`, or the heights above the ground
 * that `openElevation` has read as a `canopy`.
 */
export async function withTrees(
  terrain: Terrain,
  trees: GeoJson | VectorData | Terrain,
  { trunk, transmission, leaves, layer, crs, signal }: TreesOptions = {},
): Promise<BuiltUp> {
  if (transmission && transmission.length !== 2)
    throw new RangeError('A transmission is two shares: in leaf, and bare.');
  const onGround = { ground: terrain, foliage: { trunk, transmission, leaves } };
  if (trees instanceof Terrain) {
    return builtOn(terrain, await run('canopy', { ...onGround, heights: trees }, { signal, fileSize: 0 }));
  }
  const files = await sendGeoJson(trees);
  return builtOn(terrain, await run('trees', { ...onGround, files, layer, crs }, { signal, fileSize: files[0].size }));
}

async function changed(ground: Terrain, features: GeoJson, existing: boolean, { signal }: Cancellable) {
  const geoJson = JSON.stringify(features);
  const made = await run('proposal', { ground, geoJson, existing }, { signal, fileSize: geoJson.length });
  return Object.assign(madeIn(made, ground.handle.bare()), { warnings: made.warnings });
}

/**
 * `terrain` as a proposal would leave it. Each feature's `kind` is `building`, `tree`, `remove`, `lower`, `move` or
 * `height`; see docs/reference/proposals.md. The result's `warnings` name the changes that found nothing to change.
 */
export function withProposal(terrain: Terrain, features: GeoJson, options: Cancellable = {}): Promise<Terrain> {
  return changed(terrain, features, false, options);
}

/** `terrain` with the features that have `existing: true`, which `withProposal` passes over. */
export function withExisting(terrain: Terrain, features: GeoJson, options: Cancellable = {}): Promise<Terrain> {
  return changed(terrain, features, true, options);
}

export type { Thing };

/** The buildings and trees whose middles lie in a Web Mercator tile. Below zoom 14, small ones are left out. */
export async function thingsIn(
  terrain: Terrain,
  at: [z: number, x: number, y: number],
  options: Cancellable = {},
): Promise<Thing[]> {
  const [z, x, y] = at;
  if (!at.every((each) => Number.isInteger(each) && each >= 0) || z > 22 || Math.max(x, y) >= 2 ** z) {
    throw new RangeError(`There is no tile ${at.join('/')}.`);
  }
  return thingsOf(await run('things', { terrain, at }, options));
}
