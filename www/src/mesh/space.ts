/** Positions and triangles in Mercator units. */

import type { LngLat } from '../core/lng-lat.js';

/** The words of a vertex: two Mercator offsets, its own and its foot's height, the normal, and the traits. */
export const WORDS = 6;

/** The metres by which walls run on into the ground, so that none floats on a slope. */
export const SKIRT = 20;

const RADIANS = Math.PI / 180;
const EQUATOR = 40_075_016.686;

export type Xy = [x: number, y: number];

export const mercatorOf = ({ lng, lat }: LngLat): Xy => [
  (((lng / 360 + 0.5) % 1) + 1) % 1,
  0.5 - Math.atanh(Math.sin(lat * RADIANS)) / (2 * Math.PI),
];

export const lngLatOf = ([x, y]: Xy): LngLat => ({
  lng: 360 * (x - 0.5),
  lat: Math.asin(Math.tanh(2 * Math.PI * (0.5 - y))) / RADIANS,
});

/** The metres in a Mercator unit, within 0.7%. */
export const metresAt = (y: number) => EQUATOR / Math.cosh(2 * Math.PI * (0.5 - y));

/** A vertex in Mercator units and metres above sea level, with the ground at its thing's foot. */
export type Corner = [x: number, y: number, height: number, foot: number];
export type Triangle = [Corner, Corner, Corner];

/** The point between `from` and `to` that is nearest to `at`. */
export function nearestOn([x, y]: Xy | Corner, [toX, toY]: Xy | Corner, at: Xy): Xy {
  const [dx, dy] = [toX - x, toY - y];
  const along = Math.min(Math.max(((at[0] - x) * dx + (at[1] - y) * dy) / (dx * dx + dy * dy) || 0, 0), 1);
  return [x + along * dx, y + along * dy];
}

export const apart = (a: Xy | Corner, b: Xy | Corner) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** East, north and up, of length 1. It points to the side from which the corners run anticlockwise. */
export function normalOf([a, b, c]: Triangle): [number, number, number] {
  const metres = metresAt(a[1]);
  const step = (to: Corner) => [(to[0] - a[0]) * metres, (a[1] - to[1]) * metres, to[2] - a[2]] as const;
  const [u, v] = [step(b), step(c)];
  const normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
  const length = Math.hypot(...normal);
  return normal.map((part) => part / length) as [number, number, number];
}

export const azimuthOf = (east: number, north: number) => (Math.atan2(east, north) / RADIANS + 360) % 360;
