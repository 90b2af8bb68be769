import type { BuildingTiles } from '../../wasm/shadecast_answers.js';
import { toSend } from '../core/files.js';
import type { Cancellable } from '../core/work.js';
import type { SentFiles } from '../jobs/vector-file.js';
import { madeIn } from '../terrain/remote.js';
import { absolute, Terrain, type TerrainInfo, type TileSetDescription } from '../terrain/terrain.js';
import { run, type Result } from '../threads/run.js';
import { sendVectors, type VectorChoice, type VectorData } from './vectors.js';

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

export type { BuildingTiles };

export interface BuildingsOptions extends VectorChoice, Cancellable {
  /** Metres, for a building without `height`, `render_height` or `building:levels`. If absent, each is guessed. */
  defaultHeight?: number;
  /** The property that holds the heights in a file, if it has another name than those. `NAME:ft` is in feet. */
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

const isTiles = (source: object | string): source is BuildingTiles =>
  typeof source === 'object' && 'url' in source && !('type' in source);

/** `terrain` with buildings on its bare ground, from a GeoJSON object, a file of features, or from vector tiles. */
export async function withBuildings(
  terrain: Terrain,
  buildings: GeoJson | VectorData | BuildingTiles,
  { defaultHeight, heightField, layer, crs, signal }: BuildingsOptions = {},
): Promise<BuiltUp> {
  const source = isTiles(buildings) ? { ...buildings, url: absolute(buildings.url) } : await sendGeoJson(buildings);
  const read = await run(
    'buildings',
    { ground: terrain, source, defaultHeight, heightField, layer, crs },
    { signal, fileSize: 'url' in source ? 0 : source[0].size },
  );
  return builtOn(terrain, read);
}

/** @internal */
export async function sendGeoJson(source: GeoJson | VectorData): Promise<SentFiles> {
  return typeof source === 'string' || Array.isArray(source) || source instanceof Blob || 'byteLength' in source
    ? sendVectors(source)
    : [await toSend(new Blob([JSON.stringify(source)]), Infinity, 'the GeoJSON')];
}

/** @internal What a job has stood on `ground`. */
export function builtOn(ground: Terrain, read: Result<'buildings'>): BuiltUp {
  const { count, bounds } = read;
  const warnings = [ground.handle.surfaceWarning ?? [], read.warnings].flat();
  const terrain = madeIn(read, ground.handle.bare());
  return { terrain, count, warnings, ...(bounds && { bounds }) };
}

/** What `mapBuildings` needs of a MapLibre map. */
export interface StyledMap {
  getLayersOrder(): string[];
  getLayer(id: string): { source?: string; sourceLayer?: string } | undefined;
  getSource(id: string): object | undefined;
}

/** The tiles from which a MapLibre map's style draws its buildings, if it does and their source has loaded. */
export function mapBuildings(map: StyledMap): (BuildingTiles & { attribution?: string }) | undefined {
  for (const id of map.getLayersOrder()) {
    const { source, sourceLayer = '' } = map.getLayer(id) ?? {};
    if (!source || !/^buildings?$/.test(sourceLayer)) continue;
    const { tiles, maxzoom, scheme, attribution } = map.getSource(source) as Partial<TileSetDescription>;
    const url = tiles?.[0]
      ?.replace(/^pmtiles:\/\/(.*)\/\{z\}.*/, '$1')
      .replace('{y}', scheme === 'tms' ? '{-y}' : '{y}');
    // MapLibre reports 22 for a source that states no maximum.
    if (url) return { url, maxzoom: maxzoom && maxzoom < 22 ? maxzoom : undefined, attribution };
  }
  return undefined;
}
