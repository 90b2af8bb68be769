/** The open table of points, and how it is shown. */

import { batch, signal } from '@preact/signals';
import type { PointTable, ReadPointsOptions, WorkOptions } from 'shadecast';
import type { MarkerCounts, MarkerFilter } from 'shadecast/maplibre';
import { OwnedState } from '../../kit/state/owned';
import type { Pointed } from '../../kit/widgets/points';
import { jobs } from '../../kit/work/job';
import { openOnTop, panel, tool } from '../../model/view/workspace';

export const MAX_HEIGHT = 1000;

/** What the person has said about how to read a file. */
export type Reading = Omit<ReadPointsOptions, keyof WorkOptions>;

export const points = signal<{ file: File; reading: Reading; table: PointTable } | null>(null);

/** Whatever is chosen or found about the open table. It ends when that table is removed or replaced. */
export const ofTable = new OwnedState();

export const HOURS_PERIODS = { '': 'This moment', day: 'This day', month: 'This month', year: 'This year' };
export const HOURS_MEASURES = { hours: 'Hours of sun', firstSun: 'First sun', lastSun: 'Last sun' };
/** The period whose sun colours the markers. */
export const hoursPeriod = ofTable.signal<keyof typeof HOURS_PERIODS>('');
/** What the colours show when that period is a day. */
export const hoursMeasure = ofTable.signal<keyof typeof HOURS_MEASURES>('hours');

export const filter = ofTable.signal<MarkerFilter>('all');
/** The states of the markers in view, as they are drawn. The layer reports changes only, so nothing else sets this. */
export const drawnCounts = signal<MarkerCounts>({ sun: 0, shade: 0, unknown: 0 });
/** Columns by name, or '' for none. */
export const styleBy = { category: ofTable.signal(''), color: ofTable.signal(''), size: ofTable.signal('') };
/** The column that holds metres above sea level, or '' for markers on the ground. */
export const altitudeColumn = ofTable.signal('');
/** Metres above the ground, or above the altitude in that column. */
export const markerHeight = ofTable.signal(0);
/** The terrain zoom that the person has typed. */
export const chosenZoom = ofTable.signal<number | null>(null);

export const pointed = ofTable.signal<Pointed | null>(null);
/** The row whose attributes are open. */
export const chosen = ofTable.signal<number | null>(null);
export const selection = ofTable.signal<Uint32Array | null>(null);

/** Replaces the markers. Whatever was chosen among the old ones goes with them. */
export function showPoints(opened: typeof points.value): void {
  const old = points.peek()?.table;
  batch(() => {
    ofTable.forget();
    points.value = opened;
    // A box or a lasso was begun around the old markers.
    if (['box', 'lasso'].includes(tool.value?.gesture ?? '')) tool.value = null;
  });
  // The collector does not see a file's size in wasm memory. An export under way may still read it.
  if (jobs.value.length === 0) old?.free();
}

/** Opens the panel of one row. */
export function showMarker(index: number): void {
  chosen.value = index;
  if (panel.value === 'markers') openOnTop('marker');
  else panel.value = 'marker';
}
