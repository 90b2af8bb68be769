import type { TerrainInfo, WebTerrain } from '../../wasm/shadecast.js';
import { init, wasm } from '../core/wasm.js';

/** Elevation tiles as TileJSON and MapLibre's `raster-dem` sources describe them. */
export interface TileSetDescription {
  /** URL templates with `{z}`, `{x}` and `{y}`. The first is used. */
  tiles: string[];
  /** 256, 512 or 514. If absent, one tile is fetched to see. */
  tileSize?: number;
  /** If absent, it is read off the tiles' colours. `mapbox` is Terrain-RGB. */
  encoding?: 'terrarium' | 'mapbox' | 'terrain-rgb';
  scheme?: 'xyz' | 'tms';
  minzoom?: number;
  /** 15 if absent. */
  maxzoom?: number;
  /** West, south, east, north. Beyond them ground is unknown and casts no shadow. */
  bounds?: [number, number, number, number];
  name?: string;
  attribution?: string;
  /** As in `TerrainOptions`. */
  belowSeaLevel?: boolean;
  /** Whether the heights are those of roofs and treetops rather than of bare ground. */
  surface?: boolean;
}

/**
 * `'aws'`, `'mapterhorn'`, the URL of TileJSON, PMTiles, a COG or COPC, a URL template, or a description. URLs may be
 * relative to the page. In Node, also the path of a tile folder, of TileJSON, of PMTiles, of a raster or a point cloud,
 * or of a folder of those.
 */
export type ElevationSource = string | TileSetDescription;

export interface TerrainOptions {
  /** Keeps every height below 0 m as land. Otherwise those outside the known depressions are sea floor. */
  belowSeaLevel?: boolean;
  /** Milliseconds that one request may take: 15,000 if absent. */
  timeout?: number;
}

export type { TerrainInfo };

/** A source for MapLibre's `addSource`. */
export type RasterDem = Omit<TileSetDescription, 'encoding' | 'name' | 'belowSeaLevel' | 'surface'> & {
  type: 'raster-dem';
  encoding: 'terrarium' | 'mapbox';
};

/** Heights anywhere, with a bounded cache of tiles. Layers and answers that share one fetch each tile once. */
export class Terrain {
  readonly info: TerrainInfo;
  /** Why rasters from `openElevation` may lie or be scaled wrongly, or which changes of a proposal found nothing. */
  readonly warnings: readonly string[] = [];

  /** @internal */
  constructor(/** @internal */ readonly handle: WebTerrain) {
    this.info = handle.info();
  }

  /** Rejects with a message that names the cause. */
  static async open(source: ElevationSource = 'aws', options: TerrainOptions = {}): Promise<Terrain> {
    await init();
    if (typeof source === 'string' && (isPath(source) || SERVED_FILE.test(source))) {
      return (await import('./paths.js')).openPath(source, options);
    }
    const text =
      typeof source === 'string'
        ? /^\w+$/.test(source)
          ? source
          : absolute(source)
        : JSON.stringify({ ...source, tiles: source.tiles?.map(absolute) });
    return new Terrain(await wasm().WebTerrain.open(text, options.belowSeaLevel ?? false, options.timeout));
  }

  /** The same tiles as a MapLibre source, for its 3D terrain. There is none for heights that are made in the page. */
  rasterDem(): RasterDem | undefined {
    const description = this.handle.tileJson();
    if (!description) return undefined;
    const { tiles = [], tileSize, encoding, minzoom, maxzoom = 15, bounds, attribution } = description;
    const source = { tiles, tileSize: tileSize === 256 ? 256 : 512, minzoom, maxzoom, attribution };
    return { type: 'raster-dem', encoding: encoding ?? 'terrarium', ...source, ...(bounds && { bounds }) };
  }

  /** Gives up the cached tiles now, rather than when this object is collected. Layers that show it go on working. */
  free(): void {
    this.handle.free();
  }
}

/** The address of a COG or of COPC. A template of tiles may end alike. */
const SERVED_FILE = /^[^?#{]*\.(tiff?|laz|vrt)($|[?#])/i;

/** What MapLibre's styles put before the address of a PMTiles archive. */
const ARCHIVE = 'pmtiles://';

/** @internal Where there is no page for a text to be relative to, one that is neither a preset nor an address is a path. */
export function isPath(source: string): boolean {
  return !('location' in globalThis) && !/^(aws$|mapterhorn$|(pmtiles:\/\/)?https?:)/.test(source);
}

/** @internal */
export function absolute(url: string): string {
  const base = (globalThis as { location?: Location }).location?.href;
  if (url.startsWith(ARCHIVE)) return ARCHIVE + absolute(url.slice(ARCHIVE.length));
  try {
    return new URL(url, base).href.replaceAll('%7B', '{').replaceAll('%7D', '}');
  } catch {
    // The module refuses what is no URL, and says what would do.
    return url;
  }
}
