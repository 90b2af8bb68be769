import type { WebPointTable } from '../../wasm/shadecast_files.js';
import { isoClock } from '../core/clock.js';
import { bytesOf, unreadable, type SentFile } from '../headless/files.js';
import { inSlices, type WorkOptions } from '../headless/work.js';
import type { JobContext } from '../threads/job.js';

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

/** Reads a table. The page gets its text too, from which it parses single rows without waiting. */
export async function points(
  {
    file,
    columns,
    encoding,
    shapes,
  }: { file: SentFile; columns?: { lng: string; lat: string }; encoding?: string; shapes: boolean },
  context: JobContext,
) {
  const [readers, bytes] = await Promise.all([context.readers(), bytesOf(file.data)]);
  let table;
  try {
    const reader = new readers.WebPointReader(bytes, columns?.lng, columns?.lat, encoding, shapes);
    await inSlices(() => reader.advance(BATCH), context).catch((error: unknown) => {
      reader.free();
      throw error;
    });
    table = reader.finish();
  } catch (error) {
    throw unreadable(file, error);
  }
  const [[text, starts, format], lng, lat] = [table.excerpts(), table.coordinates(0), table.coordinates(1)];
  const about = {
    columns: table.columns(),
    badRows: table.badRows(),
    warnings: table.warnings(),
    hasShapes: table.hasShapes(),
  };
  return { lng, lat, ...about, text, starts, format, table: context.keep(table) };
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

export async function exportPoints(
  input: { table: WebPointTable; rows: Uint32Array; states: Uint8Array; standsOn?: Uint8Array; geojson: boolean },
  context: JobContext,
): Promise<Blob> {
  const { table, rows, states, standsOn = new Uint8Array(), geojson } = input;
  const exporter = (await context.readers()).WebExporter.ofStates(table, geojson, !!input.standsOn);
  const parts = [exporter.head];
  const add = (from: number, to: number) =>
    parts.push(exporter.points(table, rows.subarray(from, to), states.subarray(from, to), standsOn.subarray(from, to)));
  await inBatches(rows.length, add, context);
  return new Blob([...parts, exporter.end()], { type: geojson ? 'application/geo+json' : 'text/csv' });
}

/** `numbers` has the same number of answers for each of `rows`. */
export async function exportHours(
  input: { table: WebPointTable; rows: Uint32Array; numbers: Float64Array; geojson: boolean; timeZone: string },
  context: JobContext,
): Promise<Blob> {
  const { table, rows, numbers, geojson } = input;
  const exporter = (await context.readers()).WebExporter.ofHours(table, geojson, numbers);
  const [parts, clock, width] = [[exporter.head], isoClock(input.timeZone), numbers.length / rows.length];
  const add = (from: number, to: number) =>
    parts.push(exporter.hours(table, rows.subarray(from, to), numbers.subarray(from * width, to * width), clock));
  await inBatches(rows.length, add, context);
  return new Blob([...parts, exporter.end()], { type: geojson ? 'application/geo+json' : 'text/csv' });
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
  const [lng, lat, firsts, lines] = table.places(zoom);
  return { lng, lat, firsts, lines };
}
