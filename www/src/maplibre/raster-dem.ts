import type { Map as MapLibreMap, RasterDEMSourceSpecification } from 'maplibre-gl';
import type { ElevationSource } from '../terrain/terrain.js';

/** Until then MapLibre gives no style, and Mapbox GL JS 1 throws. */
function hasStyle(map: MapLibreMap): boolean {
  try {
    return Boolean(map.getStyle());
  } catch {
    return false;
  }
}

/** The map's `raster-dem` source with this id as an elevation source. A preset or an address stays what it is. */
export async function sourceNamed(map: MapLibreMap, name: string): Promise<ElevationSource> {
  if (!map.getSource(name)) {
    if (name === 'aws' || name === 'mapterhorn' || /[./]/.test(name)) return name;
    if (!hasStyle(map)) await new Promise((loaded) => void map.once('style.load', loaded));
  }
  const source = map.getSource(name);
  if (source?.type !== 'raster-dem') throw new Error(`The map has no raster-dem source with the id "${name}".`);
  const { url, tiles, encoding, minzoom, maxzoom, bounds, attribution } =
    source.serialize() as RasterDEMSourceSpecification;
  if (encoding === 'custom') throw new Error(`The source "${name}" is neither Terrarium nor Terrain-RGB.`);
  // MapLibre's `tileSize` says how large to show a tile, not how large it is.
  return tiles ? { name, tiles, encoding, minzoom, maxzoom, bounds, attribution } : (url ?? name);
}
