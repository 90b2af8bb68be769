import type { HoursColumns, TableReading, WebPointTable } from '../../wasm/shadecast_files.js';
import { bytesOf, readWith } from '../core/files.js';
import { inSlices, type WorkOptions } from '../core/work.js';
import type { JobContext } from './context.js';
import { sqliteFor, withVectorFile, type SentFiles } from './vector-file.js';

/** Rows that are parsed between two looks at the clock. */
const BATCH = 2000;

/** Values beyond so many different ones are not counted, and are among the others. */
const MAX_DISTINCT = 65_000;

function inBatches(count: number, work: (from: number, to: number) => unknown, options: WorkOptions): Promise<void> {
  let done = 0;
  return inSlices(() => {
    work(done, (done = Math.min(done + BATCH, count)));
    return done < count ? done / count : undefined;
  }, options);
}

/** The bytes at either end of a file that tell its format. */
const PEEK = 1 << 16;

/** A table's text, and what is in doubt about it. That of a binary file of features is GeoJSON. */
async function textOfTable([file, ...beside]: SentFiles, reading: TableReading, context: JobContext) {
  const { isVectorFile } = await context.readers();
  const { layer, crs, encoding, shapes } = reading;
  const bytes = await bytesOf(file.data);
  const ends = await bytesOf(new Blob([bytes.slice(0, PEEK), bytes.slice(-PEEK)]));
  const isJson = /^\s*[{[]/.test(new TextDecoder().decode(ends));
  if (!(crs && isJson) && !isVectorFile(ends)) return { bytes, warnings: [], encoding };
  const options = { purpose: shapes ? 'shapes' : 'points', layer, crs, encoding } as const;
  const read = await withVectorFile([{ ...file, data: bytes }, ...beside], context, (opened) => opened.read(options));
  return { ...read, encoding: undefined };
}

/** Reads a table. The page gets its text too, from which it parses single rows without waiting. */
export async function points({ files, reading }: { files: SentFiles; reading: TableReading }, context: JobContext) {
  const { WebPointReader } = await context.readers();
  const { bytes: data, warnings, encoding } = await textOfTable(files, reading, context);
  const table = await readWith({ ...files[0], data }, async (bytes) => {
    const reader = new WebPointReader(bytes, { ...reading, encoding });
    await inSlices(() => reader.advance(BATCH), context).catch((error: unknown) => {
      reader.free();
      throw error;
    });
    return reader.finish();
  });
  const facts = table.facts();
  return { facts: { ...facts, warnings: [...facts.warnings, ...warnings] }, table: context.keep(table) };
}

interface Column {
  table: WebPointTable;
  length: number;
  column: number;
}

export async function numbers({ table, length, column }: Column, context: JobContext): Promise<Float64Array> {
  const numbers = new Float64Array(length);
  await inBatches(length, (from, to) => numbers.set(table.numbers(column, from, to), from), context);
  return numbers;
}

export async function categories({ table, length, column, max }: Column & { max: number }, context: JobContext) {
  const codes = new Uint16Array(length);
  const found = new Map<string, { code: number; count: number }>();
  const count = (cell: string) => {
    if (!found.has(cell) && found.size < MAX_DISTINCT) found.set(cell, { code: found.size, count: 0 });
    const entry = found.get(cell) ?? { code: MAX_DISTINCT, count: 0 };
    entry.count++;
    return entry.code;
  };
  await inBatches(length, (from, to) => codes.set(table.cells(column, from, to).map(count), from), context);

  const commonest = [...found].sort(([, a], [, b]) => b.count - a.count).slice(0, max);
  const ranks = new Uint16Array(MAX_DISTINCT + 1).fill(Math.min(max, MAX_DISTINCT));
  commonest.forEach(([, { code }], rank) => (ranks[code] = rank));
  return { codes: codes.map((code) => ranks[code]!), labels: commonest.map(([label]) => label) };
}

/** With `csv-as-read`, a table that came with semicolons or decimal commas keeps them. */
export type TableFormat = 'csv' | 'csv-as-read' | 'geojson' | 'gpkg';

interface Export {
  table: WebPointTable;
  rows: Uint32Array;
  format: TableFormat;
  /** That of a GeoPackage. */
  layer: string;
}

/** The file that `exporter` writes. `textOf` gives the text of the rows from one index up to another. */
async function written(
  { rows, format, layer }: Export,
  exporter: { head: string; end(): string; free(): void },
  textOf: (from: number, to: number) => string,
  context: JobContext,
): Promise<Blob> {
  const parts = [exporter.head];
  await inBatches(rows.length, (from, to) => parts.push(textOf(from, to)), context).catch((error: unknown) => {
    exporter.free();
    throw error;
  });
  const text = new Blob([...parts, exporter.end()], {
    type: format.startsWith('csv') ? 'text/csv' : 'application/geo+json',
  });
  if (format !== 'gpkg') return text;
  const [{ writeGeoPackage }, sqlite] = await Promise.all([context.readers(), sqliteFor(context)]);
  return new Blob([writeGeoPackage(sqlite, layer, await bytesOf(text))], { type: 'application/geopackage+sqlite3' });
}

/** `states` and `standsOn` have a code for each of `rows`. */
export async function exportStates(input: Export & { states: Uint8Array; standsOn?: Uint8Array }, context: JobContext) {
  const { table, rows, states, standsOn = new Uint8Array(), format } = input;
  const exporter = new (await context.readers()).WebStatesExport(table, format, !!input.standsOn);
  const textOf = (from: number, to: number) =>
    exporter.rows(table, rows.subarray(from, to), states.subarray(from, to), standsOn.subarray(from, to));
  return written(input, exporter, textOf, context);
}

/** `answers` are those of the whole table. */
export async function exportHours(input: Export & { answers: HoursColumns; timeZone: string }, context: JobContext) {
  const { table, rows, answers, format, timeZone } = input;
  const exporter = new (await context.readers()).WebHoursExport(table, format, answers, rows);
  return written(input, exporter, (from, to) => exporter.rows(table, rows.subarray(from, to), timeZone), context);
}

export function rowHeights({
  table,
  column,
  otherwise,
}: {
  table: WebPointTable;
  column: string;
  otherwise: number;
}): Float64Array {
  return table.heights(column, otherwise);
}

export function rowPlaces({ table, zoom }: { table: WebPointTable; zoom: number }) {
  return table.places(zoom);
}
