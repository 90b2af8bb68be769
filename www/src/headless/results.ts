/** The files that go into the questions about roofs, facades and streets, and those that their answers make. */

import type * as Rust from '../../wasm/shadecast_answers.js';
import type { Cancellable } from '../core/work.js';
import { run } from '../threads/run.js';
import { sendVectors, type VectorChoice, type VectorData } from './vectors.js';

export type ResultLegend = Rust.Legend;

/** The cells of a row. They may be a file's own text: never put them in a page as HTML. */
export type ResultRow = Record<string, string | number | undefined>;

/** A table of roofs, facades or streets, as `ask` or `readResult` gives it. It is GeoJSON. */
export interface ResultTable<Row = ResultRow> extends Rust.FeatureCollection<Row> {
  title?: string;
  sources?: Rust.DataSource[];
  assumptions?: Rust.Assumption[];
  warnings?: string[];
  /** Of roofs, each panel. */
  layout?: Rust.Feature<Rust.PanelRow>[];
  /** Of facades, a row for each building, side and floor. */
  summary?: Rust.FacadeSummary[];
  /** Of streets, the buildings. */
  outlines?: Rust.Geometry[];
}

export type ResultFormat = 'csv' | 'geojson' | 'gpkg' | 'html';

/** A file of features as a query takes it: the `streets` of a walk, or the `outlines` of buildings. */
export async function readFeatures(
  file: VectorData,
  purpose: 'streets' | 'buildings',
  { layer, crs, signal }: VectorChoice & Cancellable = {},
): Promise<{ features: Rust.NamedGeoJson; warnings: string[] }> {
  const files = await sendVectors(file);
  const asked = { files, options: { purpose, layer, crs } };
  const { geojson, warnings } = await run('featureText', asked, { signal, fileSize: files[0].size });
  return { features: { name: files[0].name, geojson }, warnings };
}

/** The items of a list that have a member of some type. What is no list has none. */
function itemsWith<Item>(list: unknown, member: keyof Item, type: string): Item[] {
  const items = (Array.isArray(list) ? list : []) as (Item | null)[];
  return items.filter((item): item is Item => typeof item?.[member] === type);
}

/** Reads a table of roofs, facades or streets from CSV, GeoJSON or a GeoPackage. */
export async function readResult(
  file: VectorData,
  { layer, crs, signal }: VectorChoice & Cancellable = {},
): Promise<ResultTable> {
  const files = await sendVectors(file);
  const asked = { files, options: { layer, crs } };
  const { table, leftOut, members } = await run('savedResult', asked, { signal, fileSize: files[0].size });
  const warnings = itemsWith<string>(members.warnings, 'trim', 'function');
  if (leftOut > 0) warnings.push(`${leftOut} of the rows have no usable geometry, and are left out`);
  return {
    ...table,
    title: typeof members.title === 'string' ? members.title : undefined,
    sources: itemsWith<Rust.DataSource>(members.sources, 'name', 'string'),
    assumptions: itemsWith<Rust.Assumption>(members.assumptions, 'sentence', 'string'),
    warnings,
    layout: itemsWith<Rust.Feature<Rust.PanelRow>>(members.layout, 'geometry', 'object'),
    summary: itemsWith<Rust.FacadeSummary>(members.summary, 'side', 'string'),
    outlines: itemsWith<Rust.Geometry>(members.outlines, 'type', 'string'),
  };
}

/** JSON in which an empty cell keeps its column. */
const withNulls = (value: unknown) => JSON.stringify(value, (_, member: unknown) => member ?? null);

/** Rows as CSV, under the columns of the first. Text stays text in a spreadsheet. */
export function rowsAsCsv(rows: object[], options?: Cancellable): Promise<Blob> {
  return run('rowsAsCsv', { rows: withNulls(rows.map((properties) => ({ properties }))) }, options);
}

/** A table as a file. `html` is a map in one page, for roofs and streets. */
export async function writeResult(
  result: ResultTable<object>,
  format: ResultFormat,
  options?: Cancellable,
): Promise<Blob> {
  const {
    type,
    legend,
    features,
    title,
    sources = [],
    assumptions = [],
    warnings = [],
    layout,
    summary,
    outlines,
  } = result;
  if (format === 'csv') return run('rowsAsCsv', { rows: withNulls(features) }, options);
  if (format === 'geojson') {
    const whole = { type, title, sources, assumptions, warnings, legend, features, layout, summary, outlines };
    return new Blob([withNulls(whole)], { type: 'application/geo+json' });
  }
  const table = withNulls({ type, features });
  if (format === 'gpkg') return run('resultAsGeoPackage', { table, layer: legend.kind }, options);
  if (format !== 'html') throw new RangeError(`The format must be csv, geojson, gpkg or html, not ${String(format)}.`);
  const about = {
    title: title ?? legend.title,
    credit: [...new Set(sources.flatMap(({ credit }) => credit || []))].join(', '),
    notes: [...warnings.map((warning) => `Warning: ${warning}.`), ...assumptions.map(({ sentence }) => sentence)],
    buildings: outlines,
  };
  return run('resultAsPage', { table, about: JSON.stringify(about) }, options);
}
