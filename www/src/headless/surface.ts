import { absolute, Terrain, type TerrainInfo } from '../core/terrain.js';
import { init, wasm } from '../core/wasm.js';
import { bytesOf, fileReaders, nameOf, type FileData } from './files.js';

export interface ElevationOptions {
  /** `EPSG:25830` or a PROJ string, for a GeoTIFF whose own CRS is missing, unknown or wrong. */
  crs?: string;
  /** The unit of a GeoTIFF's heights, if it does not say. */
  zUnit?: 'metres' | 'feet';
  /** Whether the heights are those of roofs and treetops rather than of bare ground. */
  surface?: boolean;
}

/** The megabytes of rasters that a page can hold. `shadecast tile` has no such limit. */
const MAX_RASTERS = 1000;

/** Opens GeoTIFFs and SRTM `.hgt` files, zipped or not, as one terrain; or one PMTiles archive of any size. */
export async function openElevation(files: FileData | FileData[], options: ElevationOptions = {}): Promise<Terrain> {
  const { crs, zUnit, surface = false } = options;
  const blobs = [files].flat().map((file) => (file instanceof Blob ? file : new Blob([file as BlobPart])));
  await init();
  const [first] = blobs;
  if (first && blobs.length === 1 && (await first.slice(0, 7).text()) === 'PMTiles') {
    const slice = (offset: number, length: number) => bytesOf(first.slice(offset, offset + length), Infinity);
    return new Terrain(await wasm().WebTerrain.ofArchive(nameOf(first, 'the archive'), surface, slice));
  }
  if (blobs.reduce((size, blob) => size + blob.size, 0) > MAX_RASTERS * 1e6) {
    throw new RangeError('Rasters may have 1,000 MB in all. Turn larger ones into tiles with `shadecast tile`.');
  }
  const given = new (await fileReaders()).WebRasterFiles();
  for (const blob of blobs) given.add(nameOf(blob, 'the raster'), await bytesOf(blob, MAX_RASTERS));
  const rasters = given.open(crs, zUnit && zUnit === 'feet', surface);
  const tile = (z: number, x: number, y: number) => rasters.tile(z, x, y);
  return new Terrain(wasm().WebTerrain.ofHeights(rasters.description(), tile));
}

/** `fine` wherever it has ground, and `wide` around it and in its voids. */
export function overlay(fine: Terrain, wide: Terrain): Terrain {
  return new Terrain(fine.handle.over(wide.handle));
}

export interface HeightsOptions {
  /** Where one stands: on the treetops (if absent), or on the ground in the shade of what is over 2 m high. */
  under?: 'top' | 'ground';
}

/** `terrain` with `heights` above its bare ground, such as those of trees. Where layers meet, the highest counts. */
export function withHeights(terrain: Terrain, heights: Terrain, { under }: HeightsOptions = {}): Terrain {
  return new Terrain(terrain.handle.withHeights(heights.handle, under === 'ground'));
}

/** Vector tiles with a layer called `building` or `buildings`. */
export interface BuildingTiles {
  /** A URL template, or the URL of TileJSON or of a PMTiles archive. */
  url: string;
  /** For a template: 14 if absent. */
  maxzoom?: number;
}

export interface BuildingsOptions {
  /** Metres, for a building without `height`, `render_height` or `building:levels`: 10 if absent. */
  defaultHeight?: number;
}

export interface BuiltUp {
  terrain: Terrain;
  /** The outlines that were read from GeoJSON. Tiles are read when they are needed, and count as none. */
  count: number;
  bounds?: TerrainInfo['bounds'];
  /** What was left out or assumed. */
  warnings: string[];
}

/** `terrain` with buildings on its bare ground, from a GeoJSON object or file, or from vector tiles. */
export async function withBuildings(
  terrain: Terrain,
  buildings: { type: string; features?: unknown[] } | FileData | BuildingTiles,
  { defaultHeight }: BuildingsOptions = {},
): Promise<BuiltUp> {
  const { WebBuildings } = wasm();
  let read;
  if (buildings instanceof Blob || 'byteLength' in buildings) {
    read = WebBuildings.ofGeoJson(nameOf(buildings), await bytesOf(buildings, 500), defaultHeight);
  } else if ('type' in buildings) {
    read = WebBuildings.ofGeoJson('the GeoJSON', new TextEncoder().encode(JSON.stringify(buildings)), defaultHeight);
  } else {
    read = await WebBuildings.ofTiles(absolute(buildings.url), buildings.maxzoom ?? 14, defaultHeight);
  }
  const { count, bounds } = read;
  const warnings = [terrain.handle.surfaceWarning ?? [], read.warnings].flat();
  const built = new Terrain(terrain.handle.withBuildings(read));
  return { terrain: built, count, warnings, ...(bounds && { bounds: [...bounds] as BuiltUp['bounds'] }) };
}

/** What `mapBuildings` needs of a MapLibre map. */
export interface StyledMap {
  getLayersOrder(): string[];
  getLayer(id: string): { source?: string; sourceLayer?: string } | undefined;
  getSource(id: string): object | undefined;
}

/** The tiles from which a MapLibre map's style draws its buildings, if it does and their source has loaded. */
export function mapBuildings(map: StyledMap): BuildingTiles | undefined {
  for (const id of map.getLayersOrder()) {
    const { source, sourceLayer = '' } = map.getLayer(id) ?? {};
    if (!source || !/^buildings?$/.test(sourceLayer)) continue;
    const { tiles, maxzoom, scheme } = map.getSource(source) as { tiles?: string[]; maxzoom?: number; scheme?: string };
    const url = tiles?.[0]
      ?.replace(/^pmtiles:\/\/(.*)\/\{z\}.*/, '$1')
      .replace('{y}', scheme === 'tms' ? '{-y}' : '{y}');
    // MapLibre reports 22 for a source that states no maximum.
    if (url) return { url, maxzoom: maxzoom && maxzoom < 22 ? maxzoom : undefined };
  }
  return undefined;
}
