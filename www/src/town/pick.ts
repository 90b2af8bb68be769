/** Which face shows at a point of the screen. */

import type { LngLat } from '../core/lng-lat.js';
import type { Block } from './block.js';
import type { BlockThing } from '../mesh/shell.js';
import { azimuthOf, lngLatOf, normalOf, SKIRT, type Corner, type Triangle } from '../mesh/space.js';

export interface Face extends LngLat {
  kind: 'wall' | 'roof' | 'tree';
  /** Metres above the ground at the foot of its building or tree. */
  height: number;
  /** Metres above sea level. */
  elevation: number;
  /** Degrees from 0, level, to 90, upright. */
  tilt: number;
  /** Where it faces, in degrees clockwise from north. */
  azimuth: number;
  /** Its building or tree, with a position that lies within that. */
  thing: LngLat & { name: string; height: number };
}

/** From a corner to its offset from the point that is asked for, in clip space, and its depth. */
export type Sight = (corner: Corner) => [x: number, y: number, w: number];

/** The steepest roof, in degrees. */
const WALL = 80;

/** The nearest face on a line of sight, and its depth. A flat map draws a wall only from its foot up. */
export function pickFace(
  blocks: Iterable<Block>,
  sight: Sight,
  isFlat: boolean,
): { face: Face; depth: number } | undefined {
  let best: { thing: BlockThing; triangle: Triangle; weights: number[]; sum: number } | undefined;
  let nearest = Infinity;
  for (const block of blocks) {
    for (const thing of block.things.filter((thing) => mayShow(thing, sight))) {
      for (const triangle of block.trianglesOf(thing)) {
        if (isFlat) for (const corner of triangle) corner[2] = Math.max(corner[2], corner[3]);
        // Weights that are found before the division by w are right in perspective, and behind the camera too.
        const [a, b, c] = [sight(triangle[0]), sight(triangle[1]), sight(triangle[2])];
        const areas = [b[0] * c[1] - b[1] * c[0], c[0] * a[1] - c[1] * a[0], a[0] * b[1] - a[1] * b[0]];
        const sum = areas[0]! + areas[1]! + areas[2]!;
        const weights = areas.map((area) => area / sum);
        const depth = weights[0]! * a[2] + weights[1]! * b[2] + weights[2]! * c[2];
        if (weights.every((weight) => weight >= 0) && depth > 0 && depth < nearest) {
          [best, nearest] = [{ thing, triangle, weights, sum }, depth];
        }
      }
    }
  }
  if (!best) return undefined;
  const { thing, triangle, weights, sum } = best;
  const mixed = (part: 0 | 1 | 2) => triangle.reduce((all, corner, at) => all + weights[at]! * corner[part], 0);
  const [east = 0, north = 0, up = 0] = normalOf(triangle).map((part) => part * Math.sign(sum));
  const tilt = (Math.acos(Math.min(Math.abs(up), 1)) * 180) / Math.PI;
  const face: Face = {
    ...lngLatOf([mixed(0), mixed(1)]),
    kind: thing.isTree ? 'tree' : tilt > WALL ? 'wall' : 'roof',
    height: mixed(2) - triangle[0][3],
    elevation: mixed(2),
    tilt,
    azimuth: azimuthOf(east, north),
    thing: { ...lngLatOf(thing.inside), name: thing.name, height: thing.height },
  };
  return { face, depth: nearest };
}

/** False if the whole of its box lies to one side of the line of sight. */
function mayShow({ extent: [west, north, east, south], foot, height }: BlockThing, sight: Sight): boolean {
  const corners = [west, east].flatMap((x) =>
    [north, south].flatMap((y) => [foot - SKIRT, foot + height].map((z) => sight([x, y, z, foot]))),
  );
  return [0, 1].every((axis) => corners.some((at) => at[axis]! <= 0) && corners.some((at) => at[axis]! >= 0));
}
