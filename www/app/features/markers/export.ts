/** The markers that are selected and pass the filter, as a file with their states or their hours. */

import { computed } from '@preact/signals';
import type { PointTable, TableFormat, WorkOptions } from 'shadecast';
import type { MarkerFilter } from 'shadecast/maplibre';
import { local } from '../../kit/text/calendar';
import { fileName, instantName, stemOf } from '../../kit/text/names';
import { STATES } from '../../kit/text/points';
import { withProgress } from '../../kit/work/job';
import { notifyFailure, withdraw } from '../../kit/work/notices';
import { save } from '../../kit/work/save';
import { answer, freshQuestion, trace, type Question } from './answer';
import { counted } from './hours';
import { altitudeColumn, filter, markerHeight, selection } from './state';

export const FORMATS: [TableFormat, label: string][] = [
  ['csv-as-read', 'CSV'],
  ['geojson', 'GeoJSON'],
  ['gpkg', 'GeoPackage'],
];

const endingOf = (format: TableFormat) => (format === 'csv-as-read' ? 'csv' : format);

const passes = (code: number, only: MarkerFilter) => only === 'all' || STATES[code] === only;

/** How many rows an export would have, once that is known. */
export const exportCount = computed(() => {
  const rows = selection.value;
  const only = filter.value;
  const known = answer.value;
  if (only === 'all') return rows?.length;
  return known && (rows ? rows.filter((row) => passes(known.states[row]!, only)).length : known.counts[only]);
});

/** The rows that are selected and pass the filter, with their states and what they stand on. */
async function shownRows(asked: Question, selected: Uint32Array | null, only: MarkerFilter, options: WorkOptions) {
  const all = answer.value?.asked === asked ? answer.value : undefined;
  const rows = selected ?? new Uint32Array(asked.table.length).map((_, row) => row);
  const ofRows = (codes: Uint8Array) => new Uint8Array(rows.length).map((_, at) => codes[rows[at]!]!);
  const { states, standsOn } = all
    ? { states: ofRows(all.states), standsOn: ofRows(all.standsOn) }
    : await trace(asked, selected, options);
  if (only === 'all') return { rows, states, standsOn };
  const isShown = (_: number, at: number) => passes(states[at]!, only);
  return { rows: rows.filter(isShown), states: states.filter(isShown), standsOn: standsOn.filter(isShown) };
}

/** Saves the file that `make` gives, if it gives one. `what` is the file's subject, such as "markers". */
async function exporting(
  what: string,
  make: (options: WorkOptions) => Promise<{ title: string; file: Blob } | undefined>,
): Promise<void> {
  withdraw('export');
  try {
    const made = await withProgress(`Exporting the ${what}`, make);
    if (made) save(made.title, made.file);
  } catch (error) {
    notifyFailure('export', `The ${what} were not exported.`, error);
  }
}

export function exportMarkers(name: string, table: PointTable, format: TableFormat): Promise<void> {
  const selected = selection.value;
  const only = filter.value;
  return exporting('markers', async (options) => {
    const asked = await freshQuestion(table);
    if (!asked) return undefined;
    const title = fileName(
      endingOf(format),
      stemOf(name),
      instantName(asked.time),
      asked.body === 'moon' && 'moon',
      selected && `${selected.length}-selected`,
      only !== 'all' && `in-${only}`,
      altitudeColumn.value && `at-${stemOf(altitudeColumn.value)}`,
      markerHeight.value > 0 && `${markerHeight.value}m`,
      `z${asked.zoom}`,
    );
    const { rows, states, standsOn } = await shownRows(asked, selected, only, options);
    return { title, file: await table.export(rows, states, format, { ...options, standsOn }) };
  });
}

/** The same rows with their hours in the period. The filter goes by the time on the clock. */
export function exportHours(name: string, format: TableFormat): Promise<void> {
  const selected = selection.value;
  const only = filter.value;
  const { table, found, span, timeZone } = counted.value!;
  const days = new Set([span.from, span.to - 1].map((time) => local(time, timeZone).toPlainDate().toString()));
  return exporting('hours', async (options) => {
    const asked = await freshQuestion(table);
    if (!asked) return undefined;
    const title = fileName(
      endingOf(format),
      stemOf(name),
      'hours',
      ...days,
      selected && `${selected.length}-selected`,
      only !== 'all' && `in-${only}-${instantName(asked.time)}`,
    );
    const rows = only === 'all' ? (selected ?? undefined) : (await shownRows(asked, selected, only, options)).rows;
    return { title, file: await table.exportHours(found, format, { ...options, timeZone, rows }) };
  });
}
