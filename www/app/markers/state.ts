/** The open table of points, and how it is shown. */

import { batch, signal } from '@preact/signals';
import { ColumnsError, readPoints, type PointTable, type ReadPointsOptions, type WorkOptions } from 'shadecast';
import type { MarkerCounts, MarkerFilter, SunState } from 'shadecast/maplibre';
import { codeOf } from '../data/problems';
import { jobs, withProgress } from '../state/job';
import { lightName, panel } from '../state/store';
import { nextTask } from '../state/tasks';

export const STATE_TEXT: Record<SunState, string> = {
  get sun() {
    return `In ${lightName.value}`;
  },
  shade: 'In shade',
  unknown: 'Unknown',
};

export const MAX_HEIGHT = 1000;

/** What the person has said about how to read a file. */
export type Reading = Omit<ReadPointsOptions, keyof WorkOptions>;

export const points = signal<{ file: File; reading: Reading; table: PointTable } | null>(null);
/** A file that waits for the person to name its coordinate columns. */
export const columnsQuestion = signal<{ file: File; reading: Reading; error: ColumnsError } | null>(null);
/** A file that waits for the person to name its encoding. */
export const encodingQuestion = signal<{ file: File; reading: Reading } | null>(null);

export const HOURS_PERIODS = { '': 'This moment', day: 'This day', month: 'This month', year: 'This year' };
export const HOURS_MEASURES = { hours: 'Hours of sun', firstSun: 'First sun', lastSun: 'Last sun' };
/** The period whose sun colours the markers, and what of a day's. */
export const hoursPeriod = signal<keyof typeof HOURS_PERIODS>('');
export const hoursMeasure = signal<keyof typeof HOURS_MEASURES>('hours');

export const filter = signal<MarkerFilter>('all');
/** Of the markers in view, as they are drawn. */
export const drawnCounts = signal<MarkerCounts>({ sun: 0, shade: 0, unknown: 0 });
/** Columns by name, or '' for none. */
export const styleBy = { category: signal(''), color: signal(''), size: signal('') };
/** The column that holds metres above sea level, or '' for markers on the ground. */
export const altitudeColumn = signal('');
/** Metres above that. */
export const markerHeight = signal(0);
/** The terrain zoom that the person has typed. */
export const chosenZoom = signal<number | null>(null);

/** Under the pointer or the keyboard's cursor, and where on the screen. */
export const pointed = signal<{ index: number; x: number; y: number; state: SunState } | null>(null);
/** The row whose attributes are open. */
export const chosen = signal<number | null>(null);
export const selection = signal<Uint32Array | null>(null);

/** Replaces the markers. Whatever was chosen among the old ones goes with them. */
export function showPoints(opened: typeof points.value): void {
  const old = points.peek()?.table;
  batch(() => {
    pointed.value = chosen.value = selection.value = chosenZoom.value = null;
    for (const column of [...Object.values(styleBy), altitudeColumn]) column.value = '';
    [filter.value, markerHeight.value, hoursPeriod.value, hoursMeasure.value] = ['all', 0, '', 'hours'];
    points.value = opened;
    if (panel.value === 'marker' || (!opened && panel.value === 'markers')) panel.value = null;
  });
  // The collector does not see a file's size in wasm memory. An export under way may still read it.
  if (jobs.value.length === 0) old?.free();
}

/** Resolves to the table, or to nothing if the person has to be asked first. On failure the old markers stay. */
export async function openPoints(file: File, reading: Reading = {}): Promise<PointTable | undefined> {
  try {
    const table = await withProgress(`Reading ${file.name}`, (options) => readPoints(file, { ...reading, ...options }));
    if (!table) return undefined;
    showPoints({ file, reading, table });
    await nextTask();
    panel.value = 'markers';
    return table;
  } catch (error) {
    if (codeOf(error) === 'encoding' && !reading.encoding) {
      return void ([encodingQuestion.value, panel.value] = [{ file, reading }, 'encoding']);
    }
    if (!(error instanceof ColumnsError) || error.columns.length < 2) throw error;
    [columnsQuestion.value, panel.value] = [{ file, reading, error }, 'columns'];
  }
}

/** What a row is called: its name, or else its first attribute that is not a number. */
export function titleOf(table: PointTable, index: number): string {
  const row = table.row(index);
  const named = row[table.columns.findIndex((column) => /^(name|title|label)$/i.test(column))];
  return (named || row.find((cell) => /\p{L}/u.test(cell)) || `Marker ${index + 1}`).slice(0, 120);
}
