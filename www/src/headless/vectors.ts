/** Files of features: GeoPackage, Shapefile, FlatGeobuf, GeoParquet and GeoJSON. */

import type { VectorLayer } from '../../wasm/shadecast_files.js';
import { nameOf, toSend, type FileData } from '../core/files.js';
import type { Cancellable } from '../core/work.js';
import type { SentFiles } from '../jobs/vector-file.js';
import { run } from '../threads/run.js';

export type { VectorLayer };

/** A file, or the parts of a Shapefile in any order. In Node, a text is a path, and a Shapefile's parts lie beside it. */
export type VectorData = FileData | FileData[] | string;

/** What a file of features may fail to say itself. */
export interface VectorChoice {
  /** The layer of a GeoPackage or a ZIP archive, if several fit. Without it, the error has the code `layer-unknown`. */
  layer?: string;
  /** Replaces the file's CRS. One that names none has an error with the code `crs-unknown`. */
  crs?: string;
}

/** @internal The files that were given, or those at a path, with any `.shp` or `.gpkg` first. */
export async function partsOf(given: VectorData): Promise<FileData[]> {
  const files = typeof given === 'string' ? await (await import('../terrain/disk.js')).partsAt(given) : [given].flat();
  const isOwn = (file: FileData) => Number(/\.(shp|gpkg)$/i.test(nameOf(file)));
  return files.sort((one, other) => isOwn(other) - isOwn(one));
}

/** @internal Refuses what is larger than `limit` megabytes. */
export async function sendVectors(given: VectorData, limit = 500): Promise<SentFiles> {
  const [own, ...beside] = await Promise.all((await partsOf(given)).map((file) => toSend(file, limit)));
  if (!own) throw new RangeError('There is no file.');
  return [own, ...beside];
}

/** The layers of a file of features, with the kinds of their geometries, and whether each has a CRS. */
export async function vectorLayers(file: VectorData, { signal }: Cancellable = {}): Promise<VectorLayer[]> {
  const files = await sendVectors(file);
  return run('vectorLayers', { files }, { signal, fileSize: files[0].size });
}
