/** Words for the rows of a table of points. */

import type { PointTable } from 'shadecast';
import type { SunState } from 'shadecast/maplibre';

/** The states by the codes that `sunStates` gives. */
export const STATES: SunState[] = ['shade', 'sun', 'unknown'];

/** `light` is what a lit point stands in, such as "moonlight". */
export const stateText = (state: SunState, light: string) =>
  ({ sun: `In ${light}`, shade: 'In shade', unknown: 'Unknown' })[state];

/** What a row is called: its name, or else its first attribute that is not a number. */
export function titleOf(table: PointTable, index: number): string {
  const row = table.row(index);
  const named = row[table.columns.findIndex((column) => /^(name|title|label)$/i.test(column))];
  return (named || row.find((cell) => /\p{L}/u.test(cell)) || `Marker ${index + 1}`).slice(0, 120);
}
