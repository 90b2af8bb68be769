/** Parquet, for GeoParquet. `www/worker.config.ts` bundles it into one module, which a worker imports. */

import { parquetMetadataAsync, parquetRead, parquetSchema, type AsyncBuffer, type SchemaElement } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import type { Cell, ParquetFile } from '../../wasm/shadecast_files.js';

/** All rows are held at once, so there may be no more cells, and no more unpacked bytes. */
const MAX_CELLS = 30e6;
const MAX_UNPACKED = 500e6;

/** Geometries stay as they are stored. */
const asStored = (bytes: Uint8Array) => bytes;

export async function read(bytes: Uint8Array, signal: AbortSignal): Promise<ParquetFile> {
  const file: AsyncBuffer = { byteLength: bytes.length, slice: (start, end) => bytes.slice(start, end).buffer };
  const metadata = await parquetMetadataAsync(file, { geoparquet: false }).catch(damaged);
  const columns = parquetSchema(metadata).children.map(({ element }) => element);
  const chunks = metadata.row_groups.flatMap((group) => group.columns.map(({ meta_data }) => meta_data));
  const sumOf = (key: 'total_uncompressed_size' | 'num_values') =>
    chunks.reduce((sum, chunk) => sum + Math.abs(Number(chunk?.[key] ?? 0)), 0);
  const unpackedSize = sumOf('total_uncompressed_size');
  if (unpackedSize > MAX_UNPACKED || Math.max(sumOf('num_values'), Number(metadata.num_rows)) > MAX_CELLS) {
    throw new Error('unpacked, it has over 500 MB or 30 million values; cut it down to the area');
  }

  const rows: Cell[][] = [];
  const parsers = { geometryFromBytes: asStored, geographyFromBytes: asStored };
  function onComplete(group: unknown[][]) {
    for (const row of group) rows.push(columns.map((column, index) => cellOf(row[index], column)));
  }
  for (const group of metadata.row_groups) {
    signal.throwIfAborted();
    const range = { rowStart: rows.length, rowEnd: rows.length + Number(group.num_rows) };
    await parquetRead({ file, metadata, ...range, compressors, parsers, utf8: false, onComplete }).catch(damaged);
  }
  const typed = columns.find(({ logical_type: kind }) => kind?.type === 'GEOMETRY' || kind?.type === 'GEOGRAPHY');
  return {
    typedName: typed?.name,
    typedCrs: (typed?.logical_type as { crs?: string } | undefined)?.crs,
    geo: metadata.key_value_metadata?.find(({ key }) => key === 'geo')?.value,
    columns: columns.map(({ name }) => name),
    unpackedSize,
    rows() {
      let index = 0;
      return { next: () => rows[index++] };
    },
  };
}

function damaged(cause: Error): never {
  throw new Error(`the GeoParquet is damaged or cut short (${cause.message}); get it again`);
}

function cellOf(value: unknown, { type, converted_type: meaning }: SchemaElement): Cell {
  if (value === undefined || value === null) return null;
  if (value instanceof Uint8Array) return value;
  if (value instanceof Date) return value.toJSON()?.slice(0, meaning === 'DATE' ? 10 : undefined) ?? null;
  if (typeof value === 'object') return [JSON.stringify(value, plainMember)];
  if (typeof value === 'bigint' && value !== BigInt.asIntN(64, value)) return String(value);
  if (typeof value !== 'number') return value as Cell;
  if (type === 'INT32' && meaning !== 'DECIMAL' && Number.isInteger(value)) return BigInt(value);
  if (type !== 'FLOAT') return value;
  // The fewest digits that single precision tells apart: 12.3 rather than 12.300000190734863.
  return (
    [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits))).find((it) => Math.fround(it) === value) ?? null
  );
}

function plainMember(_: string, member: unknown) {
  if (member instanceof Uint8Array) return null;
  return typeof member === 'bigint' ? Number(member) : (member ?? null);
}
