/** The triangles of the buildings and trees of one tile. `shell.ts` makes them. */

import type { Terrain } from '../terrain/terrain.js';
import { run } from '../threads/run.js';
import type { BlockThing } from '../mesh/shell.js';
import { apart, metresAt, nearestOn, WORDS, type Corner, type Triangle, type Xy } from '../mesh/space.js';

export const BLOCK_ZOOM = 15;
export const BLOCKS_ACROSS = 2 ** BLOCK_ZOOM;

/** Of the traits, the lowest four bits. */
const PAINT = 15;

export const keyAt = ([x, y]: Xy) => Math.floor(y * BLOCKS_ACROSS) * BLOCKS_ACROSS + Math.floor(x * BLOCKS_ACROSS);

/** In Mercator units, seen from above. */
function distanceTo([a, b, c]: Triangle, at: Xy): number {
  const edges = [
    [a, b],
    [b, c],
    [c, a],
  ] as const;
  const sides = edges.map(
    ([from, to]) => (to[0] - from[0]) * (at[1] - from[1]) - (to[1] - from[1]) * (at[0] - from[0]),
  );
  if (sides.every((side) => side > 0) || sides.every((side) => side < 0)) return 0;
  return Math.min(...edges.map(([from, to]) => apart(nearestOn(from, to, at), at)));
}

export class Block {
  private readonly floats: Float32Array;

  private constructor(
    readonly origin: Xy,
    readonly vertices: Uint32Array,
    readonly indices: Uint32Array,
    readonly things: BlockThing[],
  ) {
    this.floats = new Float32Array(vertices.buffer, vertices.byteOffset, vertices.length);
  }

  static async of(terrain: Terrain, key: number, signal?: AbortSignal): Promise<Block> {
    const [x, y] = [key % BLOCKS_ACROSS, Math.floor(key / BLOCKS_ACROSS)];
    const { vertices, indices, things } = await run('block', { terrain, at: [BLOCK_ZOOM, x, y] }, { signal });
    return new Block([x / BLOCKS_ACROSS, y / BLOCKS_ACROSS], vertices, indices, things);
  }

  *trianglesOf({ indices: [first, end] }: BlockThing): Generator<Triangle> {
    const corner = (at: number): Corner => {
      const [word, { floats, origin }] = [this.indices[at]! * WORDS, this];
      return [origin[0] + floats[word]!, origin[1] + floats[word + 1]!, floats[word + 2]!, floats[word + 3]!];
    };
    for (let at = first; at < end; at += 3) yield [corner(at), corner(at + 1), corner(at + 2)];
  }

  /** The things within `metres` of a position, seen from above, with their distances. */
  around(at: Xy, metres: number): { block: Block; thing: BlockThing; distance: number }[] {
    const reach = metres / metresAt(at[1]);
    return this.things.flatMap((thing) => {
      const [west, north, east, south] = thing.extent;
      if (Math.max(west - at[0], north - at[1], at[0] - east, at[1] - south) > reach) return [];
      let distance = Infinity;
      for (const triangle of this.trianglesOf(thing)) distance = Math.min(distance, distanceTo(triangle, at));
      return distance <= reach ? [{ block: this, thing, distance }] : [];
    });
  }

  /** The vertices with other paints on some things. */
  painted(paints: Map<BlockThing, number>): Uint32Array {
    const marked = this.things.filter((thing) => paints.has(thing));
    const vertices = marked.length > 0 ? this.vertices.slice() : this.vertices;
    for (const thing of marked) {
      for (const index of this.indices.subarray(...thing.indices)) {
        const traits = index * WORDS + 5;
        vertices[traits] = (vertices[traits]! & ~PAINT) | paints.get(thing)!;
      }
    }
    return vertices;
  }
}

/** The thing at a position, or within a metre of it. Of several that stand there, the highest. */
export function thingAt(blocks: Iterable<Block>, at: Xy, accepts: (thing: BlockThing) => boolean = () => true) {
  const near = [...blocks].flatMap((block) => block.around(at, 1)).filter(({ thing }) => accepts(thing));
  return near.sort((a, b) => a.distance - b.distance || b.thing.height - a.thing.height)[0];
}
