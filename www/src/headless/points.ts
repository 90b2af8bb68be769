import type { WebPointTable } from '../../wasm/shadecast_files.js';
import { bytesOf, fileReaders, unreadable, type FileData } from './files.js';
import { inSlices, type WorkOptions } from './work.js';

export interface ReadPointsOptions extends WorkOptions {
  /** The names of a table's coordinate columns. If absent, they are found by their usual names. */
  columns?: { lng: string; lat: string };
}

/** A row without usable coordinates. */
export interface BadRow {
  line: number;
  reason: string;
}

/** None or several of a table's columns have a usual name for coordinates: read it again with `columns`. */
export class ColumnsError extends Error {
  override name = 'ColumnsError';

  constructor(
    message: string,
    /** All columns. */
    readonly columns: string[],
    /** Those that could hold longitudes. */
    readonly lng: string[],
    /** Those that could hold latitudes. */
    readonly lat: string[],
  ) {
    super(message);
  }
}

/** Rows that are parsed between two looks at the clock. */
const BATCH = 2000;

/** Values beyond so many different ones are not counted, and are among the others. */
const MAX_DISTINCT = 65_000;

/** The points of a file with their attributes, which are parsed when they are asked for. */
export class PointTable {
  readonly length: number;
  readonly lng: Float64Array;
  readonly lat: Float64Array;
  readonly columns: string[];
  /** The first thousand rows that were left out. */
  readonly badRows: BadRow[];
  readonly badRowCount: number;
  readonly #handle: WebPointTable;

  /** @internal */
  constructor(handle: WebPointTable) {
    this.#handle = handle;
    [this.lng, this.lat, this.columns] = [handle.coordinates(0), handle.coordinates(1), handle.columns()];
    this.length = this.lng.length;
    [this.badRows, this.badRowCount] = JSON.parse(handle.badRows()) as [BadRow[], number];
  }

  /** A point's attributes, one for each column. They are the file's own text: never put them in a page as HTML. */
  row(index: number): string[] {
    const cells = this.#handle.row(index);
    if (!cells) throw new RangeError(`There is no row ${index} among ${this.length}.`);
    return cells;
  }

  /** A column, given by name or index, as numbers. A cell that holds none is NaN. */
  async numbers(column: string | number, options?: WorkOptions): Promise<Float64Array> {
    const [index, numbers] = [this.#indexOf(column), new Float64Array(this.length)];
    await inBatches(this.length, (from, to) => numbers.set(this.#handle.numbers(index, from, to), from), options);
    return numbers;
  }

  /** A code for each point, and the up to `max` commonest values that the codes stand for. Code `max` is all others. */
  async categories(column: string | number, max = 12, options?: WorkOptions) {
    const [index, codes] = [this.#indexOf(column), new Uint16Array(this.length)];
    const found = new Map<string, { code: number; count: number }>();
    const count = (cell: string) => {
      if (!found.has(cell) && found.size < MAX_DISTINCT) found.set(cell, { code: found.size, count: 0 });
      const entry = found.get(cell) ?? { code: MAX_DISTINCT, count: 0 };
      entry.count++;
      return entry.code;
    };
    await inBatches(
      this.length,
      (from, to) => codes.set(this.#handle.cells(index, from, to).map(count), from),
      options,
    );

    const commonest = [...found].sort(([, a], [, b]) => b.count - a.count).slice(0, max);
    const ranks = new Uint16Array(MAX_DISTINCT + 1).fill(Math.min(max, MAX_DISTINCT));
    commonest.forEach(([, { code }], rank) => (ranks[code] = rank));
    return { codes: codes.map((code) => ranks[code]!), labels: commonest.map(([label]) => label) };
  }

  /** Some rows with `in_sun` added. `states` has one of `sunStates`' codes for each of `rows`. */
  async export(rows: ArrayLike<number>, states: Uint8Array, format: 'csv' | 'geojson', options?: WorkOptions) {
    if (rows.length !== states.length)
      throw new RangeError(`There are ${rows.length} rows but ${states.length} states.`);
    const exporter = new (await fileReaders()).WebExporter(this.#handle, format === 'geojson');
    const [indices, parts] = [Uint32Array.from(rows), [exporter.head]];
    const add = (from: number, to: number) =>
      parts.push(exporter.points(this.#handle, indices.subarray(from, to), states.subarray(from, to)));
    await inBatches(indices.length, add, options);
    return new Blob([...parts, exporter.end()], { type: format === 'geojson' ? 'application/geo+json' : 'text/csv' });
  }

  /** Gives up the file's text now, rather than when this object is collected. Only the coordinates stay. */
  free(): void {
    this.#handle.free();
  }

  #indexOf(column: string | number): number {
    const index = typeof column === 'string' ? this.columns.indexOf(column) : column;
    if (this.columns[index] === undefined) throw new RangeError(`There is no column ${column}.`);
    return index;
  }
}

function inBatches(count: number, work: (from: number, to: number) => unknown, options?: WorkOptions): Promise<void> {
  let done = 0;
  return inSlices(() => {
    work(done, (done = Math.min(done + BATCH, count)));
    return done < count ? done / count : undefined;
  }, options);
}

/** Reads CSV, TSV, GeoJSON or GPX waypoints: up to 16 million points and 1,500 MB, while the page stays live. */
export async function readPoints(file: FileData, options: ReadPointsOptions = {}): Promise<PointTable> {
  const [readers, bytes] = await Promise.all([fileReaders(), bytesOf(file, 1500)]);
  try {
    const reader = new readers.WebPointReader(bytes, options.columns?.lng, options.columns?.lat);
    await inSlices(() => reader.advance(BATCH), options).catch((error: unknown) => {
      reader.free();
      throw error;
    });
    return new PointTable(reader.finish());
  } catch (error) {
    options.signal?.throwIfAborted();
    const [failure, { columns, lng = [], lat = [] }] = [unreadable(file, error), error as Partial<ColumnsError>];
    throw columns ? new ColumnsError(failure.message, columns, lng, lat) : failure;
  }
}
