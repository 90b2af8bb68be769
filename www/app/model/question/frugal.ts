/** How fine the terrain is under a measure on the screen, which is made anew with every pan. */

import type { RasterArea, Terrain } from 'shadecast';
import { hasThings, readsBasemap } from '../scene/spec';

/** From this terrain zoom on, a raster meets each building and tree. */
const THINGS_ZOOM = 14;

/** Elevation with bounds of its own is read so many zooms finer than the cells. */
const OWN_EXTRA_ZOOMS = 2;

const TOO_SUNNY = 'from this far out most buildings and trees cast no shade, which is too sunny; zoom the map in';

/**
 * The terrain zoom to ask for, if any, and what it leaves out. Left to itself, `sunRaster` reads up to thousands of
 * tiles for a wide view: a worldwide service's real resolution, and all the basemap's buildings.
 */
export function frugalZoom({ info }: Terrain, { bounds, width }: RasterArea): { zoom?: number; warnings: string[] } {
  const ofCells = Math.max(Math.round(Math.log2((360 / (bounds[2] - bounds[0])) * (width / 256))), 0);
  const isWorldwide = !info.bounds || info.bounds[2] - info.bounds[0] >= 90;
  if (ofCells >= THINGS_ZOOM || !(isWorldwide || readsBasemap.peek())) return { warnings: [] };
  const zoom = isWorldwide ? ofCells : Math.min(ofCells + OWN_EXTRA_ZOOMS, THINGS_ZOOM - 1);
  return { zoom, warnings: hasThings.peek() ? [TOO_SUNNY] : [] };
}
