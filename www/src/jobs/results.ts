/** Tables of roofs, facades and streets, and the features that questions about them take. */

import type { VectorOptions } from '../../wasm/shadecast_files.js';
import { bytesOf, readWith } from '../core/files.js';
import type { JobContext } from './context.js';
import { plainGeoJson } from './reading.js';
import { sqliteFor, type SentFiles } from './vector-file.js';

type Asked = { files: SentFiles; options: VectorOptions };

export async function featureText({ files, options }: Asked, context: JobContext) {
  const { bytes, warnings } = await plainGeoJson(files, options, context);
  return { geojson: new TextDecoder().decode(bytes), warnings };
}

/** `members` are those that GeoJSON has beside its features, unchecked. */
export async function savedResult({ files, options }: Asked, context: JobContext) {
  const [file] = files;
  const isCsv = /\.(csv|tsv|txt)$/i.test(file.name);
  const data = isCsv ? await bytesOf(file.data) : (await plainGeoJson(files, options, context)).bytes;
  const read = await readWith({ ...file, data }, (await context.readers()).readResult);
  const text = new TextDecoder().decode(data).trimStart();
  const members = (text.startsWith('{') ? JSON.parse(text) : {}) as Record<string, unknown>;
  return { ...read, members: { ...members, features: undefined } as Record<string, unknown> };
}

export async function rowsAsCsv({ rows }: { rows: string }, { readers }: JobContext) {
  return new Blob([(await readers()).rowsAsCsv(rows)], { type: 'text/csv' });
}

export async function resultAsPage({ table, about }: { table: string; about: string }, { readers }: JobContext) {
  return new Blob([(await readers()).resultAsPage(table, about)], { type: 'text/html' });
}

export async function resultAsGeoPackage({ table, layer }: { table: string; layer: string }, context: JobContext) {
  const [{ writeGeoPackage }, sqlite] = await Promise.all([context.readers(), sqliteFor(context)]);
  const bytes = writeGeoPackage(sqlite, layer, new TextEncoder().encode(table));
  return new Blob([bytes], { type: 'application/geopackage+sqlite3' });
}
