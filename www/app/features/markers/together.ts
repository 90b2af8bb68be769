/** Tables that are opened together become one, with a column that says which file each row is from. */

import type { Map as MapLibreMap } from 'maplibre-gl';
import { readPoints, type PointTable } from 'shadecast';
import { withProgress } from '../../kit/work/job';
import { notify, notifyFailure, reportingFailure } from '../../kit/work/notices';
import { openPointFile } from './open';
import { styleBy } from './state';

const MOST_ROWS = 200_000;

function featuresOf(table: PointTable, named: [column: string, file: string]): string[] {
  return Array.from({ length: table.length }, (_, row) => {
    const cells = table.row(row).map((cell, column) => [table.columns[column]!, cell]);
    const properties = Object.fromEntries([...cells.filter(([name, cell]) => name && cell), named]) as object;
    const geometry = { type: 'Point', coordinates: [table.lng[row], table.lat[row]] };
    return JSON.stringify({ type: 'Feature', geometry, properties });
  });
}

/** A table that cannot join the others is named in a notice, which offers to open it alone. */
export async function openTogether(map: MapLibreMap, files: File[]): Promise<void> {
  const tables = new Map<File, PointTable>();
  let room = MOST_ROWS;
  for (const file of files) {
    const topic = `file ${file.name}`;
    const run = () => void reportingFailure(file, () => openPointFile(map, file));
    const action = { label: 'Open it alone', run };
    const what = `“${file.name}” is not among the markers.`;
    const table = await withProgress(`Reading ${file.name}`, (options) => readPoints(file, options)).catch(
      (error: unknown) => notifyFailure(topic, what, error, { action }),
    );
    if (!table) continue;
    if (table.length > room) {
      notify(topic, `${what} Tables that are opened together may have 200,000 rows.`, { action });
      table.free();
      continue;
    }
    room -= table.length;
    tables.set(file, table);
    if (table.badRowCount > 0) notify(topic, `Rows left out of “${file.name}”: ${table.badRowCount}.`, { action });
  }
  if (tables.size === 0) return;

  let column = 'file';
  while ([...tables.values()].some(({ columns }) => columns.includes(column))) column += '_';
  const features = [...tables].flatMap(([{ name }, table]) => featuresOf(table, [column, name]));
  tables.forEach((table) => table.free());
  const name = `${[...tables.keys()]
    .map(({ name }) => name.replace(/\.\w+$/, ''))
    .join(' + ')
    .slice(0, 80)}.geojson`;
  await openPointFile(map, new File([`{"type":"FeatureCollection","features":[\n${features.join(',\n')}\n]}`], name));
  styleBy.category.value = column;
}
