/** Trees, and changes to a town. */

import { Terrain } from '../core/terrain.js';
import { run } from '../threads/run.js';
import type { FileData } from './files.js';
import { builtOn, madeIn, sendGeoJson, type BuiltUp, type GeoJson } from './surface.js';
import type { Cancellable } from './work.js';

/** What is absent stays as it is for the trees that the terrain has already, or else has its usual value. */
export interface TreesOptions extends Cancellable {
  /** The share of a tree's height at which its crown begins: 0.25. */
  trunk?: number;
  /** The share of light that passes a crown: 0.03 and 0.5. It holds for all the trees of a terrain. */
  transmission?: [inLeaf: number, bare: number];
  /** The first and the last day in leaf, likewise: `05-01` and `10-31`, but not in the south or the tropics. */
  leaves?: [first: string, last: string];
}

/**
 * `terrain` with trees on its bare ground: GeoJSON points with `height` and `diameter`, or the heights above the ground
 * that `openElevation` has read as a `canopy`.
 */
export async function withTrees(
  terrain: Terrain,
  trees: GeoJson | FileData | Terrain,
  { trunk, transmission, leaves, signal }: TreesOptions = {},
): Promise<BuiltUp> {
  if (transmission && transmission.length !== 2)
    throw new RangeError('A transmission is two shares: in leaf, and bare.');
  const source = trees instanceof Terrain ? { canopy: trees } : { file: await sendGeoJson(trees) };
  const foliage = { trunk, transmission: Float64Array.from(transmission ?? []), leaves: leaves?.join() };
  const options = { signal, fileSize: source.file?.size ?? 0 };
  return builtOn(terrain, await run('trees', { ground: terrain, ...source, ...foliage }, options));
}

async function changed(ground: Terrain, features: GeoJson, existing: boolean, { signal }: Cancellable) {
  const geoJson = JSON.stringify(features);
  const made = await run('proposal', { ground, geoJson, existing }, { signal, fileSize: geoJson.length });
  return Object.assign(madeIn(made, ground.handle.bare()), { warnings: made.warnings });
}

/**
 * `terrain` as a proposal would leave it. Each feature's `kind` is `building`, `tree`, `remove`, `lower`, `move` or
 * `height`; see docs/towns.md. The result's `warnings` name the changes that found nothing to change.
 */
export function withProposal(terrain: Terrain, features: GeoJson, options: Cancellable = {}): Promise<Terrain> {
  return changed(terrain, features, false, options);
}

/** The same for the features with `existing: true`, which `withProposal` passes over. */
export function withExisting(terrain: Terrain, features: GeoJson, options: Cancellable = {}): Promise<Terrain> {
  return changed(terrain, features, true, options);
}

/** A building or a tree. */
export interface Thing {
  /** It follows from the shape. */
  id: number;
  /** The file's own text: never put it in a page as HTML. */
  name: string;
  /** The metres above sea level of its foot, and from there to its top. */
  ground: number;
  height: number;
  /** Of a tree, the share of its height at which its crown begins. */
  trunk?: number;
  /** Its outline and then its holes, as longitudes and latitudes. Of a mesh, the convex hull. */
  rings: Float64Array[];
  /** Of a mesh, each corner's longitude, latitude and metres above sea level. */
  triangles: Float64Array;
}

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
  const things = await run('things', { terrain, at }, options);
  return things.map(([id, name, ground, height, trunk, rings, triangles]) => ({
    id,
    name,
    ground,
    height,
    trunk,
    rings,
    triangles,
  }));
}
