/** The tiles that the answers within some ground read. */

import { MercatorCoordinate } from 'maplibre-gl';

export type Box = [west: number, south: number, east: number, north: number];
export type Tile = [z: number, x: number, y: number];

/** The most tiles of one area. The public services are not made for downloads in bulk. */
export const MOST_TILES = 6000;

/** Each ring of a skyline reaches just under one tile of its zoom, and bends a little. The last ends at 200 km. */
const RING = { tiles: 1.2, metres: 240_000 };
/** The zoom of the basemap's buildings, and the finest at which the ground under one is read. */
const BUILDINGS = { zoom: 14, groundZoom: 17 };
const FINEST_ZOOM = 18;
/** By zoom, the tiles around an eye in which the panorama looks for peaks. */
const PEAKS: Record<number, number> = { 10: 2, 12: 2 };

export const tooLarge = () =>
  new RangeError(`This area needs over ${MOST_TILES.toLocaleString('en')} tiles. Zoom in, and save it in parts.`);

/** Left, top, right and bottom on the Mercator square, and the units in a metre there. */
type Square = [number, number, number, number, number];

function squareOf([west, south, east, north]: Box): Square {
  const [from, to] = [MercatorCoordinate.fromLngLat([west, north]), MercatorCoordinate.fromLngLat([east, south])];
  return [from.x, from.y, to.x, to.y, Math.max(...[from, to].map((at) => at.meterInMercatorCoordinateUnits()))];
}

/** The first column and row of the tiles within so many tiles of a square, and those after the last. */
function rangeOf([left, top, right, bottom, metre]: Square, zoom: number, tiles: number) {
  const [count, margin] = [2 ** zoom, Math.min(tiles, RING.metres * metre * 2 ** zoom)];
  const [first, end] = [
    (edge: number) => Math.floor(edge * count - margin),
    (edge: number) => Math.ceil(edge * count + margin),
  ];
  return [first(left), Math.max(first(top), 0), end(right), Math.min(end(bottom), count)] as const;
}

function tilesOf(boxes: Box[], maxZoom: number, rangeAt: (square: Square, zoom: number) => ReturnType<typeof rangeOf>) {
  const tiles = new Map<string, Tile>();
  for (let z = 0; z <= maxZoom; z++) {
    for (const [left, top, right, bottom] of boxes.map((box) => rangeAt(squareOf(box), z))) {
      if ((right - left) * (bottom - top) > MOST_TILES || tiles.size > MOST_TILES) throw tooLarge();
      for (let y = top; y < bottom; y++) {
        for (let x = left; x < right; x++) {
          const tile: Tile = [z, x & (2 ** z - 1), y];
          tiles.set(tile.join(), tile);
        }
      }
    }
  }
  return [...tiles.values()];
}

export function elevationTiles(boxes: Box[], maxZoom: number, hasBuildings: boolean): Tile[] {
  return tilesOf(boxes, Math.min(maxZoom, FINEST_ZOOM), (square, zoom) => {
    if (!hasBuildings || zoom <= BUILDINGS.zoom || zoom > BUILDINGS.groundZoom)
      return rangeOf(square, zoom, RING.tiles);
    // Every building that counts needs its ground, and may reach over its tile's edge.
    const edges = rangeOf(square, BUILDINGS.zoom, RING.tiles).map((edge) => edge / 2 ** BUILDINGS.zoom);
    return rangeOf([...edges, square[4]] as Square, zoom, 0.5);
  });
}

export const basemapTiles = (boxes: Box[], maxZoom: number): Tile[] =>
  tilesOf(boxes, maxZoom, (square, zoom) =>
    rangeOf(square, zoom, zoom >= BUILDINGS.zoom ? RING.tiles : (PEAKS[zoom] ?? 0.5)),
  );

/** Boxes that hold a line, and the ground within about 300 m of it. */
export function boxesAlong({ lng, lat }: Record<'lng' | 'lat', ArrayLike<number>>): Box[] {
  const [boxes, step] = [[] as Box[], 0.0015];
  let last = [Infinity, Infinity];
  for (let index = 0; index < lng.length; index++) {
    const [x, y] = [lng[index]!, lat[index]!];
    const across = step / Math.cos((y * Math.PI) / 180);
    if (Math.abs(x - last[0]!) < across && Math.abs(y - last[1]!) < step) continue;
    boxes.push([x - 3 * across, y - 3 * step, x + 3 * across, y + 3 * step]);
    last = [x, y];
  }
  return boxes;
}
