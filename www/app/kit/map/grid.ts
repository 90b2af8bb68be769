import { MercatorCoordinate } from 'maplibre-gl';
import type { RasterArea } from 'shadecast';

/** Cells along each side of one of the map's pieces, which are its XYZ tiles. */
export const PIECE_SIDE = 512;

/** The cells between a left, top, right and bottom on the Mercator square, of which the world is `cells` wide. */
export function cellsBetween([left = 0, top = 0, right = 0, bottom = 0]: readonly number[], cells: number): RasterArea {
  const northWest = new MercatorCoordinate(left, top).toLngLat();
  const southEast = new MercatorCoordinate(right, bottom).toLngLat();
  const count = (extent: number) => Math.max(Math.round(extent * cells), 1);
  return {
    bounds: [northWest.lng, southEast.lat, southEast.lng, northWest.lat],
    width: count(right - left),
    height: count(bottom - top),
  };
}
