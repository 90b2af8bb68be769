/** The sides of a building, for choosing a window without a 3D view. */

import type { LngLat } from '../core/lng-lat.js';
import type { Terrain } from '../terrain/terrain.js';
import type { Cancellable } from '../core/work.js';
import { Block, BLOCKS_ACROSS, keyAt, thingAt } from './block.js';
import { apart, azimuthOf, lngLatOf, mercatorOf, metresAt, normalOf, type Xy } from '../mesh/space.js';

/** The middle of a wall. */
export interface Side extends LngLat {
  /** Degrees clockwise from north. */
  facing: number;
  /** In metres. */
  length: number;
}

export interface FoundThing extends LngLat {
  name: string;
  isTree: boolean;
  /** Metres from its foot to its top. */
  height: number;
  /** For each of the eight points of the compass, the longest free wall that faces that way, if there is one. */
  sides: Side[];
}

/** In metres. */
const SHORTEST_WALL = 1.5;
const CLEARANCE = 0.3;

/** The building or tree at a position, with a position that lies within it. */
export async function findThing(
  terrain: Terrain,
  position: LngLat,
  { signal }: Cancellable = {},
): Promise<FoundThing | undefined> {
  const [x, y] = mercatorOf(position);
  // A thing belongs to the block of its middle, which may be a neighbour.
  const steps = [-0.25 / BLOCKS_ACROSS, 0.25 / BLOCKS_ACROSS];
  const keys = new Set(steps.flatMap((east) => steps.map((south) => keyAt([(x + east + 1) % 1, y + south]))));
  const blocks = await Promise.all([...keys].map((key) => Block.of(terrain, key, signal)));
  const found = thingAt(blocks, [x, y], ({ isTree }) => !isTree) ?? thingAt(blocks, [x, y]);
  if (!found) return undefined;
  const [{ block, thing }, metres] = [found, metresAt(y)];
  const isBuiltOn = (at: Xy) =>
    blocks.some((each) =>
      each.around(at, 0).some(({ thing: other }) => !other.isTree && other.height >= thing.height - 2),
    );

  const sides = new Map<number, Side>();
  for (const triangle of thing.isTree ? [] : block.trianglesOf(thing)) {
    const [east, north, up] = normalOf(triangle);
    const edges = triangle.map((corner, at) => [corner, triangle[(at + 1) % 3]!] as const);
    const [from, to] = edges.reduce((a, b) => (apart(...b) > apart(...a) ? b : a));
    const [length, middle] = [apart(from, to) * metres, [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2] as Xy];
    const facing = azimuthOf(east, north);
    const point = Math.round(facing / 45) % 8;
    if (!(Math.abs(up) < 0.1) || length <= (sides.get(point)?.length ?? SHORTEST_WALL)) continue;
    // Under a model's eaves the street is covered too, so only the neighbours count.
    const outside: Xy = [middle[0] + (CLEARANCE * east) / metres, middle[1] - (CLEARANCE * north) / metres];
    if (block.around(outside, 0).some((near) => near.thing === thing) || !isBuiltOn(outside)) {
      sides.set(point, { ...lngLatOf(middle), facing, length });
    }
  }
  const { name, isTree, height } = thing;
  return {
    ...lngLatOf(thing.inside),
    name,
    isTree,
    height,
    sides: [...sides.values()].sort((a, b) => a.facing - b.facing),
  };
}
