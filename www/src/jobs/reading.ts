/** What several jobs do to read a file. These are no jobs themselves. */

import type { ModelPlacing, VectorOptions, WebModel } from '../../wasm/shadecast_files.js';
import { bytesOf, readWith, type SentFile } from '../core/files.js';
import type { JobContext } from './context.js';
import { withVectorFile, type SentFiles } from './vector-file.js';

/** The bytes at either end of a GeoJSON file in which it may name a CRS. */
const PEEK = 1 << 14;

/** A layer as GeoJSON in UTF-8 and WGS84. The readers are fetched only for a file that may be in another form. */
export async function plainGeoJson([file, ...beside]: SentFiles, options: VectorOptions, context: JobContext) {
  const bytes = await bytesOf(file.data);
  const ends = [bytes.subarray(0, PEEK), bytes.subarray(-PEEK)].map((part) => new TextDecoder().decode(part)).join();
  if (!options.crs && !ends.includes('"crs"') && !ends.includes('\0')) return { bytes, warnings: [] };
  return withVectorFile([{ ...file, data: bytes }, ...beside], context, (opened) => opened.read(options));
}

/** Reads a model that does not stand on the ground yet. The files `beside` it are its buffers. */
export async function modelIn(
  file: SentFile,
  beside: SentFile[],
  placing: ModelPlacing,
  context: JobContext,
): Promise<WebModel> {
  const files = await besideModel(beside, context);
  return readWith(file, (bytes) => files.read(file.name, bytes, placing));
}

export async function besideModel(beside: SentFile[], { readers }: JobContext) {
  const files = new (await readers()).WebModelFiles();
  for (const { name, data } of beside) files.add(name, await bytesOf(data));
  return files;
}
