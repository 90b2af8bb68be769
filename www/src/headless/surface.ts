import type { WebTerrain } from '../../wasm/shadecast.js';
import type { WebTerrain as WorkersTerrain } from '../../wasm/shadecast_answers.js';
import { absolute, Terrain, type TerrainInfo } from '../core/terrain.js';
import { init, wasm } from '../core/wasm.js';
import { run, type Kept, type Result } from '../threads/run.js';
import { remoteTerrain } from '../threads/terrains.js';
import { bytesOf, nameOf, toSend, type FileData, type SentFile } from './files.js';
import type { Cancellable } from './work.js';

export interface ElevationOptions extends Cancellable {
  /** `EPSG:25830` or a PROJ string, for rasters that name no usable CRS. If all name the same, it replaces that. */
  crs?: string;
  /** The unit of their heights, in the same way. */
  zUnit?: 'metres' | 'feet';
  /** Whether the heights are those of roofs and treetops rather than of bare ground. */
  surface?: boolean;
  /** For `withTrees`: each pixel is level, so that crowns get no sloping skirts. */
  canopy?: boolean;
}

/** The megabytes of rasters that a page can hold. `shadecast tile` has no such limit. */
const MAX_RASTERS = 1000;

/** @internal The page's view of a terrain that a worker makes. */
export function madeIn(
  { terrain, coverage }: { terrain: Kept<WorkersTerrain>; coverage: Uint8Array },
  bare?: WebTerrain,
): Terrain {
  const release = () => terrain.free();
  return new Terrain(
    remoteTerrain(wasm().WebTerrain, coverage, (at, signal) => run('tile', { terrain, at }, { signal }), {
      bare,
      release,
    }),
  );
}

/**
 * Opens GeoTIFFs, ASCII grids and SRTM `.hgt` files, zipped or not, as one terrain; or one PMTiles archive of any size.
 * Sidecars among the files (`.prj`, `.tfw`, `.aux.xml`, `.msk`) go with the raster of their name. In Node a
 * text is the path of a file, whose sidecars are found beside it, or of a folder of rasters.
 */
export async function openElevation(
  files: FileData | string | (FileData | string)[],
  options: ElevationOptions = {},
): Promise<Terrain> {
  const { crs, zUnit, surface = false, canopy, signal } = options;
  const blobsOf = async (file: FileData | string): Promise<Blob[]> => {
    if (typeof file === 'string') return (await import('./disk.js')).filesAt(file);
    return [file instanceof Blob ? file : new Blob([file as BlobPart])];
  };
  const blobs = (await Promise.all([files].flat().map(blobsOf))).flat();
  await init();
  const [first] = blobs;
  if (first && blobs.length === 1 && (await first.slice(0, 7).text()) === 'PMTiles') {
    const slice = (offset: number, length: number) => bytesOf(first.slice(offset, offset + length));
    return new Terrain(await wasm().WebTerrain.ofArchive(nameOf(first, 'the archive'), surface, slice));
  }
  const fileSize = blobs.reduce((size, blob) => size + blob.size, 0);
  if (fileSize > MAX_RASTERS * 1e6) {
    const error = new RangeError(
      'Rasters may have 1,000 MB in all. Turn larger ones into tiles with `shadecast tile`.',
    );
    throw Object.assign(error, { code: 'file-too-large', limit: MAX_RASTERS });
  }
  const sent = await Promise.all(blobs.map((blob) => toSend(blob, MAX_RASTERS, nameOf(blob, 'the raster'))));
  const opened = await run(
    'elevation',
    { files: sent, crs, feet: zUnit && zUnit === 'feet', surface, canopy },
    { signal, fileSize },
  );
  return Object.assign(madeIn(opened), { warnings: opened.warnings });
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
  /** The terrain zoom from which pictures and maps show them: 14, the least, if absent. Places always meet them. */
  fromZoom?: number;
  /** With `false`, a `render_height` of 5 m is a real height, and not what OpenMapTiles gives an untagged building. */
  replaceGuesses?: boolean;
}

export interface BuildingsOptions extends Cancellable {
  /** Metres, for a building without `height`, `render_height` or `building:levels`. If absent, each is guessed. */
  defaultHeight?: number;
  /** The property that holds the heights in GeoJSON, if it has another name than those. `NAME:ft` is in feet. */
  heightField?: string;
}

/** A collection, a feature or a geometry. */
export interface GeoJson {
  type: string;
  features?: unknown[];
}

export interface BuiltUp {
  terrain: Terrain;
  /** The outlines that were read from GeoJSON. Tiles are read when they are needed, and count as none. */
  count: number;
  bounds?: TerrainInfo['bounds'];
  /** What was left out or assumed. */
  warnings: string[];
}

const isTiles = (source: object): source is BuildingTiles => 'url' in source && !('type' in source);

/** `terrain` with buildings on its bare ground, from a GeoJSON object or file, or from vector tiles. */
export async function withBuildings(
  terrain: Terrain,
  buildings: GeoJson | FileData | BuildingTiles,
  { defaultHeight, heightField, signal }: BuildingsOptions = {},
): Promise<BuiltUp> {
  const source = isTiles(buildings)
    ? { ...buildings, url: absolute(buildings.url), size: 0 }
    : await sendGeoJson(buildings);
  const read = await run(
    'buildings',
    { ground: terrain, source, defaultHeight, heightField },
    { signal, fileSize: source.size },
  );
  return builtOn(terrain, read);
}

/** @internal */
export function sendGeoJson(source: GeoJson | FileData): Promise<SentFile> {
  return source instanceof Blob || 'byteLength' in source
    ? toSend(source, 500)
    : toSend(new Blob([JSON.stringify(source)]), Infinity, 'the GeoJSON');
}

/** @internal What a job has stood on `ground`. */
export function builtOn(ground: Terrain, read: Result<'buildings'>): BuiltUp {
  const { count, bounds } = read;
  const warnings = [ground.handle.surfaceWarning ?? [], read.warnings].flat();
  const terrain = madeIn(read, ground.handle.bare());
  return { terrain, count, warnings, ...(bounds && { bounds: [...bounds] as BuiltUp['bounds'] }) };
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
