/** Hands a file to the reader of its kind, and returns what that has understood. */

import { bytesOf, nameOf, toSend, type FileData } from '../core/files.js';
import { shapesBeside } from '../ifc/shapes.js';
import { openElevation, understood } from '../terrain/elevation.js';
import { isPath, Terrain } from '../terrain/terrain.js';
import { run } from '../threads/run.js';
import type { FileInfo, FileInfoOptions } from './file-info.js';
import { sendVectors } from './vectors.js';

/** So many bytes at each end of a file tell its kind. */
const PEEK = 1 << 16;

export async function describe(given: FileData | FileData[] | string, options: FileInfoOptions): Promise<FileInfo> {
  const { signal, crs, zUnit, layer, encoding } = options;
  const columns = options.columns && ([options.columns.lng, options.columns.lat] as [string, string]);
  const files = typeof given === 'string' ? await filesAt(given) : [given].flat();
  const [own] = files;
  if (!own && typeof given !== 'string') throw new RangeError('There is no file.');
  if (!own) return ofSource(given as string, options);

  const [head, tail] = await Promise.all([bytesOf(own.slice(0, PEEK)), bytesOf(own.slice(-PEEK))]);
  const { kind, limit } = await run('fileKind', { name: nameOf(own), head, tail }, { signal });
  if (kind === 'rasters' || kind === 'tiles') {
    const earlier = understood.get(own);
    if (earlier && earlier.crs === crs && earlier.zUnit === zUnit) return earlier.info;
    return typeof given === 'string' && kind === 'tiles'
      ? ofSource(given, options)
      : ofTerrain(await openElevation(given, { crs, zUnit, signal }), signal);
  }
  if (kind === 'features') {
    const parts = await sendVectors(given);
    return run('vectorInfo', { files: parts, options: { crs, layer, encoding } }, { signal, fileSize: parts[0].size });
  }
  const [file, ...beside] = await Promise.all(files.map((each) => toSend(each, limit / 1e6)));
  if (kind === 'model') beside.push(...(await shapesBeside(own, file!, signal)));
  const input = { kind, file: file!, beside, options: { crs, layer, encoding, columns } };
  return run('fileInfo', input, { signal, fileSize: file!.size });
}

/** The file at a path. There is none for a folder, a preset or a URL. */
async function filesAt(source: string): Promise<File[]> {
  if (!isPath(source)) return [];
  const { fileAt, builtIn } = await import('../terrain/disk.js');
  return builtIn('node:fs').statSync(source, { throwIfNoEntry: false })?.isDirectory() ? [] : [await fileAt(source)];
}

async function ofSource(source: string, { crs, zUnit, signal }: FileInfoOptions): Promise<FileInfo> {
  const { RASTER, look } = await import('../terrain/disk.js');
  const names = isPath(source) ? (look(source)[1] ?? []) : [source.replace(/[?#].*/, '')];
  const hasRasters = !names.includes('tiles.json') && names.some((name) => RASTER.test(name));
  return ofTerrain(await (hasRasters ? openElevation(source, { crs, zUnit, signal }) : Terrain.open(source)), signal);
}

async function ofTerrain(terrain: Terrain, signal?: AbortSignal): Promise<FileInfo> {
  try {
    return understood.get(terrain)?.info ?? (await run('tilesInfo', { terrain }, { signal }));
  } finally {
    terrain.free();
  }
}
