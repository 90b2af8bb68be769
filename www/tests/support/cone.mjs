/** One mountain on a plain, whose shadow is easy to judge. */

import assert from 'node:assert/strict';
import { encodePng } from './pictures.mjs';
import { json, reply } from './server.mjs';

const HEIGHT = 1500;
const EQUATOR = 40_075_017;
const terrarium = (height) => [128 + (height >> 8), height & 255, 0];

/** Gives the PNG of each tile around a cone 1,500 m high and 3 km across. */
export function coneTiles({ lng, lat } = { lng: 0, lat: 0 }, colorOf = terrarium) {
  const radians = (lat * Math.PI) / 180;
  const peak = [0.5 + lng / 360, 0.5 - Math.asinh(Math.tan(radians)) / (2 * Math.PI)];
  const made = new Map();
  return (z, x, y) => {
    const metres = (tile, pixel, axis) =>
      ((tile + (pixel + 0.5) / 256) / 2 ** z - peak[axis]) * EQUATOR * Math.cos(radians);
    const far = [x, y].some((tile, axis) => metres(tile, 0, axis) > HEIGHT || metres(tile, 255, axis) < -HEIGHT);
    const key = far ? 'plain' : `${z}/${x}/${y}`;
    if (made.has(key)) return made.get(key);
    const [east, south] = [x, y].map((tile, axis) => Array.from({ length: 256 }, (_, at) => metres(tile, at, axis)));
    const height = (column, row) => Math.max(HEIGHT - Math.sqrt(east[column] ** 2 + south[row] ** 2), 0);
    const png = encodePng(256, 256, (column, row) => colorOf(Math.round(height(column, row))));
    return made.set(key, png).get(key);
  };
}

/** The zoom, column and row at the end of an address. */
export const tileIn = (url) => /(\d+)\/(\d+)\/(\d+)[^/]*$/.exec(url).slice(1).map(Number);

const tiles = coneTiles();

/** A handler for a tile set with the cone at 0 N, 0 E, where the clock is the sun's. */
export function cone(request, response) {
  const description = { tiles: ['{z}/{x}/{y}'], tileSize: 256, encoding: 'terrarium', maxzoom: 11 };
  if (request.url !== '/tiles.json') return reply('image/png', tiles(...tileIn(request.url)))(request, response);
  json({ ...description, attribution: 'A cone', bounds: [-0.3, -0.3, 0.3, 0.3] })(request, response);
}

/** Where the pixels that are so much bluer than red lie on average, from the middle of the picture. */
export function shadeCentre({ width, height, data }, bluer = 200) {
  let [x, y, count] = [0, 0, 0];
  for (let i = 0; i < width * height; i++) {
    if (data[4 * i + 2] - data[4 * i] > bluer) [x, y, count] = [x + (i % width), y + Math.floor(i / width), count + 1];
  }
  return { x: x / count - width / 2, y: y / count - height / 2, count };
}

/**
 * Asserts that `shadeCentre` found the cone's shadow at zoom 10 on the equinox: at 07:00, or with `side` 1 at 16:45.
 * The sun is then 16.9 degrees high. The shadow is two right triangles, each from the peak to the shadow's tip and to
 * where a tangent from there meets the foot, so its middle lies at a third of their corners' distances. The 2 pixels
 * allow for the peak that texels of 76 m round off, for the soft edge, and for counting from pixels' corners.
 */
export function assertConeShadow({ x, y, count }, side = -1) {
  const metres = EQUATOR / 512 / 2 ** 10;
  const [foot, tip] = [HEIGHT / metres, HEIGHT / Math.tan((16.9 * Math.PI) / 180) / metres];
  const middle = (side * (tip + foot ** 2 / tip)) / 3;
  assert.ok(
    Math.hypot(x - middle, y) < 2,
    `the middle of ${count} shaded pixels is at ${x}, ${y}, not at ${middle}, 0`,
  );
}
