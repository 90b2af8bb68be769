/** Elevation at a path, for Node, or in one file on a server. */

import { openFolder } from '../../wasm/shadecast.js';
import { isPath, Terrain, type TerrainOptions } from './terrain.js';
import { builtIn, look, RASTER, refuse } from './disk.js';
import { openElevation } from './elevation.js';

/** What `shadecast tile` keeps of a point cloud, beside the tiles of its top. */
const GRIDDED_CLOUD = 'cloud.grid';

/** TileJSON for a folder without any, read off its `Z/X/Y.png` or `.webp` files. */
function describe(folder: string): object {
  const [fs, paths] = [builtIn('node:fs'), builtIn('node:path')];
  const numbered = (...parts: string[]) =>
    fs
      .readdirSync(paths.join(folder, ...parts))
      .filter((name) => /^\d+(\.\w+)?$/.test(name) && name.includes('.') === (parts.length === 2))
      .sort((one, other) => parseInt(one) - parseInt(other));
  const middle = (names: string[]) =>
    names[names.length >> 1] ?? refuse(folder, 'the folder holds neither tiles.json, Z/X/Y.png tiles nor rasters');
  const zooms = numbered();
  const z = middle(zooms.slice(-1));
  const x = middle(numbered(z));
  const [y, ending] = middle(numbered(z, x)).split('.');
  const [east, south] = [x, y].map((tile) => (Number(tile) + 0.5) / 2 ** Number(z) - 0.5) as [number, number];
  const center = [360 * east, (-Math.atan(Math.sinh(2 * Math.PI * south)) * 180) / Math.PI, Math.max(Number(z) - 1, 0)];
  return { tiles: [`{z}/{x}/{y}.${ending}`], minzoom: Number(zooms[0]), maxzoom: Number(z), center };
}

/** Opens a tile folder, TileJSON, a PMTiles archive, a raster or a folder of rasters. */
export async function openPath(source: string, { belowSeaLevel = false }: TerrainOptions): Promise<Terrain> {
  if (!isPath(source)) return openElevation(source);
  const [{ promises }, paths, [path, inside]] = [builtIn('node:fs'), builtIn('node:path'), look(source)];
  if (inside?.includes(GRIDDED_CLOUD)) return openElevation(paths.join(path, GRIDDED_CLOUD));
  const file = inside ? inside.includes('tiles.json') && paths.join(path, 'tiles.json') : /\.json$/i.test(path) && path;
  if (!file && (!inside || inside.some((name) => RASTER.test(name)))) return openElevation(path);
  const description = file ? await promises.readFile(file) : new TextEncoder().encode(JSON.stringify(describe(path)));
  const read = (name: string) =>
    promises.readFile(paths.join(file ? paths.dirname(file) : path, name)).catch((error: { code?: string }) => {
      if (error.code !== 'ENOENT') throw error as Error;
    });
  return new Terrain(await openFolder(path, description, belowSeaLevel, read));
}
