import type { StandingThings } from '../../wasm/shadecast_answers.js';

/** A building or a tree. */
export interface Thing {
  /** It follows from the shape. */
  id: number;
  /** The file's own text: never put it in a page as HTML. */
  name: string;
  /** The metres above sea level of its foot, and from there to its top. */
  ground: number;
  height: number;
  /** The metres above its foot at which a raised part or a crown begins, or else 0. */
  underside: number;
  /** Of a tree, the share of its height at which its crown begins. */
  trunk?: number;
  /** Its outline and then its holes, as longitudes and latitudes. Of a mesh, the convex hull. */
  rings: Float64Array[];
  /** Of a mesh, each corner's longitude, latitude and metres above sea level. */
  triangles: Float64Array;
}

/** @internal The things in some columns. Their outlines and triangles are views of those columns. */
export function thingsOf(columns: StandingThings): Thing[] {
  const { ids, names, grounds, heights, trunks, firstRings, ringStarts, rings, triangleStarts, triangles } = columns;
  return names.map((name, index) => {
    const own: Float64Array[] = [];
    for (let ring = firstRings[index]!; ring < firstRings[index + 1]!; ring++) {
      own.push(rings.subarray(ringStarts[ring], ringStarts[ring + 1]));
    }
    return {
      id: ids[index]!,
      name,
      ground: grounds[index]!,
      height: heights[index]!,
      underside: columns.undersides[index]!,
      trunk: Number.isNaN(trunks[index]) ? undefined : trunks[index],
      rings: own,
      triangles: triangles.subarray(triangleStarts[index], triangleStarts[index + 1]),
    };
  });
}
