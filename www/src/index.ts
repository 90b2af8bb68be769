/** Elevation and the sun. Nothing here needs a map, a GPU or a DOM. */

export type { LngLat } from './core/lng-lat.js';
export { sunPosition, type SunPosition } from './core/sun.js';
export {
  Terrain,
  type ElevationSource,
  type RasterDem,
  type TerrainInfo,
  type TerrainOptions,
  type TileSetDescription,
} from './core/terrain.js';
export { init } from './core/wasm.js';
