/** The open table of points, and how it is shown. */

import { batch, signal } from '@preact/signals';
import { ColumnsError, readPoints, type PointTable } from 'shadecast';
import type { MarkerCounts, MarkerFilter, SunState } from 'shadecast/maplibre';
import { jobs, withProgress } from '../state/job';
import { panel } from '../state/store';

export const STATE_TEXT: Record<SunState, string> = { sun: 'In sun', shade: 'In shade', unknown: 'Unknown' };

export const points = signal<{ name: string; table: PointTable } | null>(null);
/** A file that waits for the person to name its coordinate columns. */
export const question = signal<{ file: File; error: ColumnsError } | null>(null);

export const filter = signal<MarkerFilter>('all');
/** Of the markers in view. */
export const counts = signal<MarkerCounts>({ sun: 0, shade: 0, unknown: 0 });
/** Columns by name, or '' for none. */
export const styleBy = { category: signal(''), color: signal(''), size: signal('') };
export const markerHeight = signal(0);

/** Under the pointer or the keyboard's cursor, and where on the screen. */
export const pointed = signal<{ index: number; x: number; y: number; state: SunState } | null>(null);
/** The row whose attributes are open. */
export const chosen = signal<number | null>(null);
export const selection = signal<Uint32Array | null>(null);

/** Replaces the markers. Whatever was chosen among the old ones goes with them. */
export function showPoints(opened: typeof points.value): void {
  const old = points.value?.table;
  batch(() => {
    pointed.value = chosen.value = selection.value = question.value = null;
    for (const column of Object.values(styleBy)) column.value = '';
    filter.value = 'all';
    points.value = opened;
    panel.value = opened ? 'markers' : null;
  });
  // The collector does not see a file's size in wasm memory. An export under way may still read it.
  if (jobs.value.length === 0) old?.free();
}

/** Resolves to the table, or to nothing if the person has to be asked first. On failure the old markers stay. */
export async function openPoints(file: File, columns?: { lng: string; lat: string }): Promise<PointTable | undefined> {
  try {
    const table = await withProgress(`Reading ${file.name}`, (options) => readPoints(file, { columns, ...options }));
    if (table) showPoints({ name: file.name, table });
    return table;
  } catch (error) {
    if (!(error instanceof ColumnsError) || error.columns.length < 2) throw error;
    [question.value, panel.value] = [{ file, error }, 'columns'];
  }
}

/** What a row is called: its name, or else its first attribute that is not a number. */
export function titleOf(table: PointTable, index: number): string {
  const row = table.row(index);
  const named = row[table.columns.findIndex((column) => /^(name|title|label)$/i.test(column))];
  return (named || row.find((cell) => /\p{L}/u.test(cell)) || `Marker ${index + 1}`).slice(0, 120);
}
