import type { parseRow, WebPointTable } from '../../wasm/shadecast_files.js';
import { run, type Kept, type Result } from '../threads/run.js';
import { fileReaders, toSend, type FileData } from './files.js';
import type { SunHours } from './hours.js';
import type { WorkOptions } from './work.js';

export interface ReadPointsOptions extends WorkOptions {
  /** The names of a table's coordinate columns. If absent, they are found by their usual names. */
  columns?: { lng: string; lat: string };
  /** Such as `windows-1252`, for a file that declares none and is not UTF-8. Its error has the code `encoding`. */
  encoding?: string;
  /** Whether GeoJSON's lines and polygons are rows too, at their middles, rather than bad rows. */
  shapes?: boolean;
}

/** @internal The members of `SunHours` in the order in which Rust's `Exposure` gives its numbers. */
export const HOURS_COLUMNS = [
  'hours',
  'firstSun',
  'lastSun',
  'minHours',
  'maxHours',
  'sunShare',
  'unknownShare',
  'skyComponent',
  'lowHours',
  'highHours',
  'standsOn',
] as const;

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
    /** The cells of the first few rows. */
    readonly samples: string[][] = [],
  ) {
    super(message);
  }
}

/** The points of a file with their attributes, which are parsed when they are asked for. */
export class PointTable {
  readonly length: number;
  readonly lng: Float64Array;
  readonly lat: Float64Array;
  readonly columns: string[];
  /** The first thousand rows that were left out. */
  readonly badRows: BadRow[];
  readonly badRowCount: number;
  /** Why the positions may be off. */
  readonly warnings: string[];
  /** Whether any feature is a line or a polygon. */
  readonly hasShapes: boolean;
  readonly #table: Kept<WebPointTable>;
  #row?: (index: number) => string[];

  /** @internal */
  constructor(read: Result<'points'>, parse: typeof parseRow) {
    const { lng, lat, columns, badRows, table, text, starts, format } = read;
    [this.warnings, this.hasShapes] = [read.warnings, read.hasShapes];
    [this.lng, this.lat, this.columns, this.length, this.#table] = [lng, lat, columns, lng.length, table];
    [this.badRows, this.badRowCount] = JSON.parse(badRows) as [BadRow[], number];
    this.#row = (index) => parse(format, text.subarray(starts[index], starts[index + 1]));
  }

  /** A point's attributes, one for each column. They are the file's own text: never put them in a page as HTML. */
  row(index: number): string[] {
    if (this.lng[index] === undefined) throw new RangeError(`There is no row ${index} among ${this.length}.`);
    if (!this.#row) throw new Error('This table has been freed.');
    return this.#row(index);
  }

  /** A column, given by name or index, as numbers. A cell that holds none is NaN. */
  async numbers(column: string | number, options?: WorkOptions): Promise<Float64Array> {
    return run('numbers', this.#column(column), options);
  }

  /** A code for each point, and the up to `max` commonest values that the codes stand for. Code `max` is all others. */
  async categories(
    column: string | number,
    max = 12,
    options?: WorkOptions,
  ): Promise<{ codes: Uint16Array<ArrayBuffer>; labels: string[] }> {
    return run('categories', { ...this.#column(column), max }, options);
  }

  /**
   * Some rows with `in_sun` added. `states` has one of `sunStates`' codes for each of `rows`. With the `standsOn` of
   * `explainedStates` for the same rows, `stands_on` is added too.
   */
  async export(
    rows: ArrayLike<number>,
    states: Uint8Array,
    format: 'csv' | 'geojson',
    options: WorkOptions & { standsOn?: Uint8Array } = {},
  ): Promise<Blob> {
    const { standsOn } = options;
    if (standsOn && standsOn.length !== rows.length)
      throw new RangeError(`There are ${rows.length} rows but ${standsOn.length} in standsOn.`);
    if (rows.length !== states.length)
      throw new RangeError(`There are ${rows.length} rows but ${states.length} states.`);
    const input = { table: this.#table, rows: Uint32Array.from(rows), states, standsOn, geojson: format === 'geojson' };
    return run('exportPoints', input, options);
  }

  /** Each row's metres above the ground from a column. An empty cell gives `otherwise`, and a wrong one an error. */
  async heights(column: string, otherwise = 0, options?: WorkOptions): Promise<Float64Array> {
    return run('rowHeights', { table: this.#table, column, otherwise }, options);
  }

  /** @internal The places that stand for the rows. */
  places(zoom: number, { signal }: WorkOptions): Promise<Result<'rowPlaces'>> {
    return run('rowPlaces', { table: this.#table, zoom }, { signal });
  }

  /** All rows, or some, with what `sunHours` found for this table. Times are on the clock of `timeZone`. */
  async exportHours(
    found: SunHours,
    format: 'csv' | 'geojson',
    options: WorkOptions & { timeZone?: string; rows?: ArrayLike<number> } = {},
  ): Promise<Blob> {
    if (found.hours.length !== this.length)
      throw new RangeError(`There are ${this.length} rows but ${found.hours.length} answers.`);
    const rows = options.rows ? Uint32Array.from(options.rows) : new Uint32Array(this.length).map((_, row) => row);
    const width = HOURS_COLUMNS.length;
    const numbers = new Float64Array(rows.length * width).map(
      (_, at) => found[HOURS_COLUMNS[at % width]!][rows[Math.floor(at / width)]!]!,
    );
    const input = {
      table: this.#table,
      rows,
      numbers,
      geojson: format === 'geojson',
      timeZone: options.timeZone ?? 'UTC',
    };
    return run('exportHours', input, options);
  }

  /** Gives up the file's text now, rather than when this object is collected. Only the coordinates stay. */
  free(): void {
    this.#table.free();
    this.#row = undefined;
  }

  #column(column: string | number) {
    const index = typeof column === 'string' ? this.columns.indexOf(column) : column;
    if (this.columns[index] === undefined) throw new RangeError(`There is no column ${column}.`);
    return { table: this.#table, length: this.length, column: index };
  }
}

/** Reads CSV, TSV, GeoJSON or GPX waypoints: up to 16 million points and 1,500 MB, while the page stays live. */
export async function readPoints(file: FileData, options: ReadPointsOptions = {}): Promise<PointTable> {
  const sent = await toSend(file, 1500);
  try {
    const { columns, encoding, shapes = false } = options;
    const reading = run('points', { file: sent, columns, encoding, shapes }, { ...options, fileSize: sent.size });
    const [read, readers] = await Promise.all([reading, fileReaders()]);
    return new PointTable(read, readers.parseRow);
  } catch (error) {
    const { message, columns, lng = [], lat = [], samples } = (error ?? {}) as Partial<ColumnsError>;
    throw columns ? new ColumnsError(message!, columns, lng, lat, samples) : error;
  }
}
