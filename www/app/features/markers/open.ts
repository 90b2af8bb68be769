/** Opens a table of points, and asks what its file does not say. */

import { signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { ColumnsError, readPoints, type PointTable } from 'shadecast';
import { frame } from '../../kit/map/frame';
import { codeOf } from '../../kit/text/problems';
import { withProgress } from '../../kit/work/job';
import { nextTask } from '../../kit/work/tasks';
import { vectorFile } from '../../model/scene/vectors';
import { panel, whenClosed } from '../../model/view/workspace';
import { showPoints, type Reading } from './state';

/** A file that waits for the person to name its coordinate columns. */
export const columnsQuestion = signal<{ file: File; reading: Reading; error: ColumnsError } | null>(null);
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
    if (!(error instanceof ColumnsError) || error.columns.length < 2) throw error;
    columnsQuestion.value = { file, reading, error };
    panel.value = 'columns';
  }
}

/** Opens a table, and fits the view to it. */
export async function openPointFile(map: MapLibreMap, file: File, reading?: Reading): Promise<void> {
  const table = await openPoints(file, reading);
  if (table) frame(map, table);
}
