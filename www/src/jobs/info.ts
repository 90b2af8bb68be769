/** What is understood of a file. */

import type { FileKind, InfoOptions } from '../../wasm/shadecast_files.js';
import { readWith, type SentFile } from '../core/files.js';
import type { JobContext, OnTerrain } from './context.js';
import { besideModel } from './reading.js';

export async function fileKind(
  { name, head, tail }: { name: string; head: Uint8Array; tail: Uint8Array },
  { readers }: JobContext,
) {
  return (await readers()).fileKind(name, head, tail);
}

export async function fileInfo(
  { kind, file, beside, options }: { kind: FileKind; file: SentFile; beside: SentFile[]; options: InfoOptions },
  context: JobContext,
) {
  const [readers, files] = await Promise.all([context.readers(), besideModel(beside, context)]);
  return readWith(file, (bytes) => readers.fileInfo(kind, file.name, bytes, files, options));
}

export async function tilesInfo({ terrain }: OnTerrain, { readers }: JobContext) {
  return (await readers()).tilesInfo(terrain.describe());
}
