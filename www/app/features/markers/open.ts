/** Opens a table of points, and asks what its file does not say. */

import { signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { ColumnsError, readPoints, type PointTable } from 'shadecast';
import { frame } from '../../kit/map/frame';
import { codeOf, reasonOf } from '../../kit/text/problems';
import { withProgress } from '../../kit/work/job';
import { nextTask } from '../../kit/work/tasks';
import { vectorFile } from '../../model/scene/vectors';
import { openOnTop, panel, whenClosed } from '../../model/view/workspace';
import { showPoints, type Reading } from './state';

interface Question {
  file: File;
  reading: Reading;
  error: ColumnsError;
  /** The columns that the table is shown by, or else why it is not shown. */
  taken?: Reading['columns'];
  problem?: string;
}

/** A file that waits for the person to name its coordinate columns. */
export const columnsQuestion = signal<Question | null>(null);
/** A file that waits for the person to name its encoding. */
export const encodingQuestion = signal<{ file: File; reading: Reading } | null>(null);

whenClosed('columns', () => (columnsQuestion.value = null));
whenClosed('encoding', () => (encodingQuestion.value = null));

/** Resolves to the table, or to nothing if the person has to be asked first. On failure the old markers stay. */
export async function openPoints(file: File, reading: Reading = {}): Promise<PointTable | undefined> {
  try {
    const table = await withProgress(`Reading ${file.name}`, (options) =>
      readPoints(vectorFile(file).files, { ...reading, ...options }),
    );
    if (!table) return undefined;
    showPoints({ file, reading, table });
    await nextTask();
    panel.value = 'markers';
    return table;
  } catch (error) {
    if (codeOf(error) === 'encoding' && !reading.encoding) {
      encodingQuestion.value = { file, reading };
      panel.value = 'encoding';
      return undefined;
    }
    if (error instanceof ColumnsError && error.columns.length >= 2) return void ask({ file, reading, error });
    // No row has degrees: the columns may be swapped, or in a projection.
    if (codeOf(error) === 'file-unreadable' && /is out of range/.test(String(error)) && !reading.columns) {
      if (await askForColumns(file, reading, { problem: reasonOf(error) })) return undefined;
    }
    throw error;
  }
}

function ask(question: Question): void {
  columnsQuestion.value = question;
  openOnTop('columns');
}

/** Resolves to whether the file is one whose columns can be chosen. Names that fit none have the reader list them. */
export async function askForColumns(
  file: File,
  reading: Reading,
  known: Pick<Question, 'problem' | 'taken'>,
): Promise<boolean> {
  const error = await readPoints(file, { ...reading, columns: { lng: '', lat: '' } }).catch((error: unknown) => error);
  if (error instanceof ColumnsError) ask({ file, reading, error, ...known });
  return error instanceof ColumnsError;
}

/** Programs write 0, 0 for a position that they lack. */
export function awayFromZero({ lng, lat }: PointTable) {
  const isReal = (_: number, row: number) => lng[row] !== 0 || lat[row] !== 0;
  return lng.every(isReal) || !lng.some(isReal) ? { lng, lat } : { lng: lng.filter(isReal), lat: lat.filter(isReal) };
}

/** Opens a table, and fits the view to it. */
export async function openPointFile(map: MapLibreMap, file: File, reading?: Reading): Promise<void> {
  const table = await openPoints(file, reading);
  if (table) frame(map, awayFromZero(table));
}
