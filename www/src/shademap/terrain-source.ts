import { openWithCallbacks } from '../../wasm/shadecast.js';
import { Terrain } from '../terrain/terrain.js';
import { init } from '../core/wasm.js';

export interface TerrainSource {
  /** 256, 512 or 514. If absent, one tile is fetched to see. */
  tileSize?: number;
  /** 15 if absent. */
  maxZoom?: number;
  getSourceUrl(tile: { x: number; y: number; z: number }): string;
  /** Metres from a pixel's channels, each from 0 to 255. Terrarium's if absent. */
  getElevation?(pixel: { r: number; g: number; b: number; a: number }): number;
}

const terrarium = ({ r, g, b }: { r: number; g: number; b: number }) => 256 * r + g + b / 256 - 32_768;

/** The tiles are fetched and decoded as any others; only their addresses and their heights come from the page. */
export async function openTerrainSource(source: TerrainSource): Promise<Terrain> {
  const url = (z: number, x: number, y: number) => new URL(source.getSourceUrl({ x, y, z }), location.href).href;
  const elevation = source.getElevation?.bind(source) ?? terrarium;
  const heights = (rgba: Uint8Array) =>
    new Float32Array(rgba.length / 4).map((_, i) =>
      elevation({ r: rgba[4 * i]!, g: rgba[4 * i + 1]!, b: rgba[4 * i + 2]!, a: rgba[4 * i + 3]! }),
    );
  const description = { name: 'terrainSource', tileSize: source.tileSize, maxzoom: source.maxZoom };
  await init();
  return new Terrain(await openWithCallbacks(JSON.stringify(description), url, heights));
}
