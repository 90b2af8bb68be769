import type { BadRow, HoursColumns, parseRow, TableReading, WebPointTable } from '../../wasm/shadecast_files.js';
import { fileReaders } from '../core/files.js';
import type { WorkOptions } from '../core/work.js';
import type { TableFormat } from '../jobs/points.js';
import { run, type Kept, type Result } from '../threads/run.js';
import { sendVectors, type VectorData } from './vectors.js';

export type { BadRow, TableFormat };

export interface ReadPointsOptions extends TableReading, WorkOptions {}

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
  /** Of a CSV, the columns that were taken for its coordinates. */
  readonly coordinateColumns?: { lng: string; lat: string };
  readonly #table: Kept<WebPointTable>;
  #row?: (index: number) => string[];

  /** @internal */
  constructor({ facts, table }: Result<'points'>, parse: typeof parseRow) {
    this.length = facts.lng.length;
    this.lng = facts.lng;
    this.lat = facts.lat;
    this.columns = facts.columns;
    this.badRows = facts.badRows;
    this.badRowCount = facts.badRowCount;
    this.warnings = facts.warnings;
    this.hasShapes = facts.hasShapes;
    this.coordinateColumns = facts.coordinateColumns;
    this.#table = table;
    const { parsing, text, starts } = facts;
    this.#row = (index) => parse(parsing, text.subarray(starts[index], starts[index + 1]));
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
    format: TableFormat,
    options: WorkOptions & { standsOn?: Uint8Array } = {},
  ): Promise<Blob> {
    const { standsOn } = options;
    if (standsOn && standsOn.length !== rows.length)
      throw new RangeError(`There are ${rows.length} rows but ${standsOn.length} in standsOn.`);
    if (rows.length !== states.length)
      throw new RangeError(`There are ${rows.length} rows but ${states.length} states.`);
    const input = { table: this.#table, rows: Uint32Array.from(rows), states, standsOn, format, layer: 'in_sun' };
    return run('exportStates', input, options);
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
    found: HoursColumns,
    format: TableFormat,
    options: WorkOptions & { timeZone?: string; rows?: ArrayLike<number> } = {},
  ): Promise<Blob> {
    if (found.hours.length !== this.length)
      throw new RangeError(`There are ${this.length} rows but ${found.hours.length} answers.`);
    const rows = options.rows ? Uint32Array.from(options.rows) : new Uint32Array(this.length).map((_, row) => row);
    const stray = rows.find((row) => row >= this.length);
    if (stray !== undefined) throw new RangeError(`There is no row ${stray} among ${this.length}.`);
    const input = {
      table: this.#table,
      rows,
      answers: found,
      format,
      layer: 'sun_hours',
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

/**
 * Reads CSV, TSV, GeoJSON or GPX waypoints, with up to 16 million points and 1,500 MB, or a GeoPackage, a Shapefile,
 * FlatGeobuf or GeoParquet of up to 500 MB. The page stays live.
 */
export async function readPoints(file: VectorData, options: ReadPointsOptions = {}): Promise<PointTable> {
  const files = await sendVectors(file, 1500);
  try {
    const { columns, encoding, shapes, layer, crs } = options;
    const reading = run(
      'points',
      { files, reading: { columns, encoding, shapes, layer, crs } },
      { ...options, fileSize: files[0].size },
    );
    const [read, readers] = await Promise.all([reading, fileReaders()]);
    return new PointTable(read, readers.parseRow);
  } catch (error) {
    const { message, columns, lng = [], lat = [], samples } = (error ?? {}) as Partial<ColumnsError>;
    throw columns ? new ColumnsError(message!, columns, lng, lat, samples) : error;
  }
}
