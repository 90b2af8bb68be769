/** The triangles that show some buildings and trees, in the words of `shaders/faces.vertex.glsl`. Pure. */

import earcut from 'earcut';
import { mercatorOf, normalOf, SKIRT, WORDS, type Corner, type Triangle, type Xy } from './space.js';
import type { Thing } from './things.js';

/** A building or a tree of a block. Positions are in Mercator units. */
export interface BlockThing {
  name: string;
  isTree: boolean;
  /** Metres above sea level, and from there to its top. */
  foot: number;
  height: number;
  extent: [west: number, north: number, east: number, south: number];
  inside: Xy;
  /** Its part of the block's indices. */
  indices: [first: number, end: number];
}

/** In the order of `BuildingColors`. */
const [WALL, ROOF, PITCHED_ROOF, CROWN, TRUNK] = [1, 2, 3, 4, 5];
/** The kinds of `shaders/_face.glsl`, in their place among the traits. */
const [OF_MODEL, OF_CROWN] = [1 << 4, 2 << 4];

/** Up a round crown: shares of its depth, and of its width there. Its shadow is that of the full width. */
const CROWN_PROFILE = [
  [0, 0.6],
  [0.16, 0.94],
  [0.45, 1],
  [0.78, 0.86],
  [1, 0.42],
] as const;
const TRUNK_WIDTH = 0.07;
/** The corners of the outline of a tree that was given as a point. */
const ROUND = 16;

class Shell {
  words = new Uint32Array(1 << 12);
  floats = new Float32Array(this.words.buffer);
  vertices = 0;
  readonly indices: number[] = [];
  /** Tells the present thing from its neighbours. */
  serial = 0;

  constructor(private readonly origin: Xy) {}

  /** Adds a flat face, whose `triangles` run anticlockwise as seen from outside. */
  add(corners: Corner[], triangles: number[], look: number | ((up: number) => number)): void {
    const normal = normalOf(triangles.slice(0, 3).map((at) => corners[at]!) as Triangle);
    if (isNaN(normal[0])) return;
    this.addFacing(normal, corners, triangles, typeof look === 'number' ? look : look(Math.abs(normal[2])));
  }

  addFacing(normal: number[], corners: Corner[], triangles: number[], look: number): void {
    while ((this.vertices + corners.length) * WORDS > this.words.length) {
      const words = new Uint32Array(2 * this.words.length);
      words.set(this.words);
      [this.words, this.floats] = [words, new Float32Array(words.buffer)];
    }
    const bytes = normal.reduce((all, part, axis) => all | (Math.round(127 + 127 * part) << (8 * axis)), 0);
    for (const at of triangles) this.indices.push(this.vertices + at);
    for (const [x, y, height, foot] of corners) {
      const word = this.vertices++ * WORDS;
      this.floats.set([x - this.origin[0], y - this.origin[1], height, foot], word);
      this.words.set([bytes, look | ((this.serial & 15) << 6)], word + 4);
    }
  }

  /** The faces between a ring and another above it. */
  band(lower: Corner[], upper: Corner[], look: number): void {
    lower.forEach((corner, at) => {
      const next = (at + 1) % lower.length;
      this.add([corner, lower[next]!, upper[next]!, upper[at]!], [0, 1, 2, 0, 2, 3], look);
    });
  }

  /** A level face with holes. */
  lid(rings: Corner[][], look: number): void {
    const corners = rings.flat();
    let end = 0;
    const holes = rings.slice(0, -1).map(({ length }) => (end += length));
    const flat = corners.flatMap(([x, y]) => [x - this.origin[0], this.origin[1] - y]);
    const triangles = earcut(flat, holes);
    const first = triangles.slice(0, 3).map((at) => corners[at]!);
    this.addFacing([0, 0, 1], corners, turnOf(first) < 0 ? triangles.reverse() : triangles, look);
  }
}

/** Twice the area of a ring, which is positive if that runs anticlockwise on the map. */
function turnOf(ring: (Xy | Corner)[]): number {
  const [x = 0, y = 0] = ring[0] ?? [];
  return ring.reduce((sum, from, at) => {
    const to = ring[(at + 1) % ring.length]!;
    return sum + (from[1] - y) * (to[0] - x) - (from[0] - x) * (to[1] - y);
  }, 0);
}

const placeAt = (numbers: Float64Array, at: number) => mercatorOf({ lng: numbers[at]!, lat: numbers[at + 1]! });

/** Open rings that have the thing on their left. */
function ringsOf(rings: Float64Array[]): Xy[][] {
  return rings.map((numbers, index) => {
    const ring = Array.from({ length: numbers.length / 2 }, (_, at) => placeAt(numbers, 2 * at));
    if (String(ring[0]) === String(ring.at(-1))) ring.pop();
    return turnOf(ring) > 0 === (index === 0) ? ring : ring.reverse();
  });
}

function addModel(shell: Shell, numbers: Float64Array, foot: number): void {
  const look = (up: number) => OF_MODEL | (up < 0.2 ? WALL : up > 0.995 ? ROOF : PITCHED_ROOF);
  for (let first = 0; first < numbers.length; first += 9) {
    const corners = [first, first + 3, first + 6].map((at): Corner => [
      ...placeAt(numbers, at),
      numbers[at + 2]!,
      foot,
    ]);
    shell.add(corners, [0, 1, 2], look);
    // The edge on which a wall stands gets a skirt.
    const standing = corners.findIndex((corner, at) => Math.max(corner[2], corners[(at + 1) % 3]![2]) < foot + 0.05);
    if (standing < 0 || Math.abs(normalOf(corners as Triangle)[2]) > 0.01) continue;
    const edge = [corners[standing]!, corners[(standing + 1) % 3]!];
    const sunk = edge.map(([x, y]): Corner => [x, y, foot - SKIRT, foot]);
    shell.add([...sunk, edge[1]!, edge[0]!], [0, 1, 2, 0, 2, 3], look);
  }
}

/** The middle of the largest triangle as seen from above, which lies within a thing of any shape. */
function insideOf({ indices, floats }: Shell, first: number): Xy {
  let [best, most]: [Xy, number] = [[0, 0], -1];
  for (let at = first; at < indices.length; at += 3) {
    const corners = indices.slice(at, at + 3).map((index): Xy => [floats[index * WORDS]!, floats[index * WORDS + 1]!]);
    const area = Math.abs(turnOf(corners));
    const mean = (axis: 0 | 1) => corners.reduce((sum, corner) => sum + corner[axis] / 3, 0);
    if (area > most) [best, most] = [[mean(0), mean(1)], area];
  }
  return best;
}

/** Positions count from `origin`. */
export function shellOf(standing: Thing[], origin: Xy) {
  const shell = new Shell(origin);
  const things = standing.map((thing): BlockThing => {
    const { name, ground: foot, height, underside, trunk, rings: degrees, triangles } = thing;
    const [rings, first] = [ringsOf(degrees), shell.indices.length];
    const outline = rings[0]!;
    const end = (pick: (a: number, b: number) => number, axis: 0 | 1) =>
      outline.reduce((most, at) => pick(most, at[axis]), outline[0]![axis]);
    const extent: BlockThing['extent'] = [end(Math.min, 0), end(Math.min, 1), end(Math.max, 0), end(Math.max, 1)];
    const [x, y] = [(extent[0] + extent[2]) / 2, (extent[1] + extent[3]) / 2];
    const level = (ring: Xy[], above: number, width = 1) =>
      ring.map((at): Corner => [x + width * (at[0] - x), y + width * (at[1] - y), foot + above, foot]);
    const prism = (bottom: number, side: number, top: number) => {
      const bottoms = rings.map((ring) => level(ring, bottom));
      const tops = rings.map((ring) => level(ring, height));
      bottoms.forEach((ring, at) => shell.band(ring, tops[at]!, side));
      shell.lid(tops, top);
      if (bottom > 0) shell.lid(bottoms, side);
    };

    shell.serial++;
    if (triangles.length > 0) addModel(shell, triangles, foot);
    else if (trunk === undefined) prism(underside > 0 ? underside : -SKIRT, WALL, ROOF);
    else if (rings.length > 1 || outline.length !== ROUND) prism(underside, OF_CROWN | CROWN, OF_CROWN | CROWN);
    else {
      const stem = outline.filter((_, at) => at % 4 === 0);
      shell.band(level(stem, -SKIRT, TRUNK_WIDTH), level(stem, height * (trunk + 0.05), TRUNK_WIDTH), TRUNK);
      const levels = CROWN_PROFILE.map(([up, width]) => level(outline, height * (trunk + up * (1 - trunk)), width));
      levels.slice(1).forEach((upper, at) => shell.band(levels[at]!, upper, OF_CROWN | CROWN));
      shell.lid(levels.slice(-1), OF_CROWN | CROWN);
    }
    const [east, south] = insideOf(shell, first);
    const inside: Xy = [origin[0] + east, origin[1] + south];
    return { name, isTree: trunk !== undefined, foot, height, extent, inside, indices: [first, shell.indices.length] };
  });
  return { vertices: shell.words.slice(0, shell.vertices * WORDS), indices: Uint32Array.from(shell.indices), things };
}
