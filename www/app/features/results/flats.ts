/** Adds the winter and summer sun to a table of flats. */

import { readPoints, rowsAsCsv } from 'shadecast';
import { fileName, stemOf } from '../../kit/text/names';
import { notify } from '../../kit/work/notices';
import { year } from '../../model/question/clock';
import { askScene, shownSpec } from '../../model/scene/surface';
import { saveMade } from './jobs';

export function saveFlats(file: File): Promise<void> {
  return saveMade(fileName('csv', stemOf(file.name)), async (options) => {
    const table = await readPoints(file, options);
    const [floor = -1, side = -1] = ['floor', 'side'].map((name) =>
      table.columns.findIndex((own) => own.trim().toLowerCase() === name),
    );
    const rows = Array.from(table.lng, (lon, index) => ({ lon, lat: table.lat[index]!, cells: table.row(index) }));
    table.free();
    if (floor < 0 || side < 0) {
      const reason = `Cannot read ${file.name}: it needs the columns floor and side, beside each flat’s position.`;
      throw Object.assign(new Error(reason), { code: 'file-unreadable' });
    }
    const flats = rows.map(({ lon, lat, cells }) => ({ lon, lat, floor: cells[floor]!, side: cells[side]! }));
    const answer = await askScene(shownSpec(), { ask: 'flats', flats, year: year.value }, options);
    const unplaced = table.badRowCount > 0 ? [`${table.badRowCount} rows have no position, and are left out`] : [];
    const doubts = [...unplaced, ...answer.warnings];
    if (doubts.length > 0) notify('flats', `About the flats: ${doubts.join('; ')}.`);
    // A spreadsheet would take a negative number that is written as text for a formula.
    const cellOf = (text: string) => (text.startsWith('-') && String(Number(text)) !== 'NaN' ? Number(text) : text);
    const own = (cells: string[]) =>
      Object.fromEntries(table.columns.map((name, column) => [name, cellOf(cells[column] ?? '')]));
    return rowsAsCsv(
      rows.map(({ cells }, index) => ({ ...own(cells), ...answer.flats[index] })),
      options,
    );
  });
}
