/**
 * What the stand-in for the default services serves. A world has `elevationTile(z, x, y)`, which gives a Terrarium PNG,
 * `vectorTile(z, x, y)`, which gives a tile in the schema of OpenMapTiles, and `places` to search for.
 */

import { existsSync, readFileSync } from 'node:fs';
import { GeoJSONVT } from '@maplibre/geojson-vt';
import { fromGeojsonVt } from '@maplibre/vt-pbf';
import { coneTiles } from './cone.mjs';
import { shared } from './folders.mjs';
import { decodePng, encodePng } from './pictures.mjs';
import { block, HOME } from './town.mjs';

const NO_FEATURES = Buffer.alloc(0);
/** What OpenMapTiles gives a building whose height nobody has mapped. */
const PLACEHOLDER_HEIGHT = 5;

function terrarium(height) {
  const steps = Math.round(256 * (height + 32768));
  return [steps >> 16, (steps >> 8) & 255, steps & 255];
}

/** A function of a tile's zoom, column and row that works out each answer once. */
function cached(make) {
  const made = new Map();
  return (...tile) => made.get(String(tile)) ?? made.set(String(tile), make(...tile)).get(String(tile));
}

/** The height of the made-up world's northern plain, in metres. */
export const TOWN_LEVEL = 600;

/** Two rows of houses along a street 12 m wide, whose middle is `HOME`. Three of the ten have a mapped height. */
export const TOWN = {
  type: 'FeatureCollection',
  features: [-18, 6].flatMap((south) =>
    [-50, -30, -10, 10, 30].map((west) => {
      const height = { '-10,-18': 18, '30,-18': 15, '-30,6': 12 }[[west, south]];
      return block([west, south, west + 20, south + 12], height ? { height } : {});
    }),
  ),
};

/**
 * The cone of `cone.mjs` at 0 N, 0 E, and north of the tropic a plain at `TOWN_LEVEL` with a second cone in the app's
 * first view. `town` is GeoJSON whose buildings may have `height` and `min_height`. As in OpenMapTiles, buildings begin
 * at zoom 13, have heights at zoom 14, and are clipped 64 of 4,096 units beyond a tile. `streets` are features with the columns of its layer
 * `transportation`.
 */
export function madeUpWorld(town = TOWN, streets = []) {
  const south = coneTiles();
  const north = coneTiles({ lng: 7.7, lat: 45.99 }, (height) => terrarium(TOWN_LEVEL + height));
  const isNorthern = (z, y) => (y + 1) / 2 ** z < 0.44;

  const features = town.features.map(({ geometry, properties }, index) => ({
    type: 'Feature',
    id: index + 1,
    geometry,
    properties: {
      render_height: properties?.height ?? PLACEHOLDER_HEIGHT,
      render_min_height: properties?.min_height ?? 0,
    },
  }));
  const index = new GeoJSONVT({ type: 'FeatureCollection', features }, { maxZoom: 14, buffer: 64, tolerance: 0 });
  const ways = new GeoJSONVT({ type: 'FeatureCollection', features: streets }, { maxZoom: 14, buffer: 64 });
  function vectorTile(z, x, y) {
    const tile = z >= 13 && index.getTile(z, x, y);
    if (!tile?.features?.length) return NO_FEATURES;
    const buildings = z === 14 ? tile.features : tile.features.map((feature) => ({ ...feature, tags: {} }));
    const transportation = { features: ways.getTile(z, x, y)?.features ?? [] };
    return Buffer.from(
      fromGeojsonVt({ building: { features: buildings }, transportation }, { version: 2, extent: 4096 }),
    );
  }

  return {
    elevationTile: (z, x, y) => (isNorthern(z, y) ? north : south)(z, x, y),
    vectorTile,
    places: [
      { name: 'Middle Street', city: 'Sampleton', ...HOME },
      { name: 'Cone Hut', lng: -0.03, lat: 0 },
    ],
  };
}

/** The Alps and Innsbruck's basemap, from the reference material. Beyond them lies the sea. */
export function tyrolWorld() {
  const FINEST = 12;
  const fileAt = (...parts) => (existsSync(shared(...parts)) ? readFileSync(shared(...parts)) : undefined);
  const sea = encodePng(256, 256, () => terrarium(0));
  const stored = (z, x, y) => fileAt(`terrain/tyrol/${z}/${x}/${y}.png`) ?? sea;
  const decoded = cached((x, y) => decodePng(stored(FINEST, x, y)).data);

  function heightOf(column, row) {
    const [pixels, at] = [decoded(column >> 8, row >> 8), 4 * (256 * (row & 255) + (column & 255))];
    return 256 * pixels[at] + pixels[at + 1] + pixels[at + 2] / 256 - 32768;
  }

  /** Bilinear between the middles of the stored cells. */
  function enlarged(z, x, y) {
    const scale = 2 ** (z - FINEST);
    const cells = 256 / scale;
    // The cells under the tile, and one more all around.
    const heights = Array.from({ length: cells + 2 }, (_, row) =>
      Array.from({ length: cells + 2 }, (_, column) => heightOf(x * cells + column - 1, y * cells + row - 1)),
    );
    const mix = (a, b, share) => a + (b - a) * share;
    return encodePng(256, 256, (column, row) => {
      const [across, down] = [(column + 0.5) / scale + 0.5, (row + 0.5) / scale + 0.5];
      const along = (line) => mix(line[Math.floor(across)], line[Math.floor(across) + 1], across % 1);
      return terrarium(mix(along(heights[Math.floor(down)]), along(heights[Math.floor(down) + 1]), down % 1));
    });
  }

  return {
    elevationTile: cached((z, x, y) => (z <= FINEST ? stored(z, x, y) : enlarged(z, x, y))),
    vectorTile: (z, x, y) => fileAt(`samples/basemap/${z}/${x}/${y}.pbf`) ?? NO_FEATURES,
    places: [{ name: 'Innsbruck', state: 'Tyrol', country: 'Austria', lng: 11.3931, lat: 47.2681 }],
  };
}
