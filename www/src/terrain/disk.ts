/** Files at a path, for Node. */

import { nodeModule, type NodeModules } from '../core/node.js';

export function builtIn<Name extends keyof NodeModules>(name: Name): NodeModules[Name] {
  const module = nodeModule(name);
  if (!module) throw new TypeError('A path opens only in Node.js. In a page, give a File or an address.');
  return module;
}

export const RASTER = /^[^.].*\.(tiff?|asc|hgt|hgt\.zip|la[sz])$/i;
/** `ENDINGS` of `formats/raster/sidecars.rs`: those that follow a raster's whole name, and those that replace its own. */
const [APPENDED, REPLACING] = [
  ['.aux.xml', '.msk'],
  ['.prj', '.tfw', '.tifw', '.tiffw', '.wld'],
];

export function refuse(path: string, reason: string): never {
  const error = new Error(`Cannot open the elevation source ${path}: ${reason}.`);
  throw Object.assign(error, { code: 'elevation-source' });
}

/** The path that a text names, and the names in it if it is a folder. */
export function look(source: string): [path: string, names?: string[]] {
  const [fs, path] = [
    builtIn('node:fs'),
    source.startsWith('file:') ? builtIn('node:url').fileURLToPath(source) : source,
  ];
  const found = fs.statSync(path, { throwIfNoEntry: false });
  if (!found) refuse(path, 'there is no such file or folder. Give `aws`, `mapterhorn`, an address or a path');
  return found.isDirectory() ? [path, fs.readdirSync(path).sort()] : [path];
}

/** The file at a path. It is read when it is needed. */
export async function fileAt(path: string): Promise<File> {
  const fs = builtIn('node:fs');
  if (!fs.statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw Object.assign(new Error(`Cannot read ${path}: there is no such file.`), { code: 'file-unreadable' });
  }
  return new File([await fs.openAsBlob(path)], builtIn('node:path').basename(path));
}

/** The file at a path and, if it is a Shapefile or a GeoPackage, the other parts that lie beside it. */
export async function partsAt(path: string): Promise<File[]> {
  const [fs, paths, own] = [builtIn('node:fs'), builtIn('node:path'), await fileAt(path)];
  const isPart = (name: string) =>
    name !== own.name &&
    name
      .toLowerCase()
      .replace(/\.(dbf|shx|prj|cpg)$/, '.shp')
      .replace(/-wal$/, '') === own.name.toLowerCase();
  const names = /\.(shp|gpkg)$/i.test(path) ? fs.readdirSync(paths.dirname(path)).filter(isPart) : [];
  return [own, ...(await Promise.all(names.map((name) => fileAt(paths.join(paths.dirname(path), name)))))];
}

/** The file at a path, or the rasters in a folder, with their sidecars. They are read when they are needed. */
export function filesAt(source: string): Promise<File[]> {
  const [fs, paths, [path, inside]] = [builtIn('node:fs'), builtIn('node:path'), look(source)];
  const folder = inside ? path : paths.dirname(path);
  const rasters = inside?.filter((name) => RASTER.test(name)) ?? [paths.basename(path)];
  if (rasters.length === 0) refuse(path, 'the folder holds no raster and no point cloud');
  const sidecars = new Set(
    rasters
      .map((name) => name.toLowerCase())
      .flatMap((name) => [
        ...APPENDED.map((end) => name + end),
        ...REPLACING.map((end) => name.replace(/\.[^.]*$/, end)),
      ]),
  );
  const names = [...rasters, ...fs.readdirSync(folder).filter((name) => sidecars.has(name.toLowerCase()))];
  return Promise.all(names.map(async (name) => new File([await fs.openAsBlob(paths.join(folder, name))], name)));
}
