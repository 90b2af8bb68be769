/** Opens a file of streets. */

import { notify } from '../../kit/work/notices';
import { withProgress } from '../../kit/work/job';
import { readStreets } from '../../model/scene/street-source';
import { streetFile } from '../../model/scene/streets';
import { panel } from '../../model/view/workspace';

/** `addBuildings` is offered for an extract of OpenStreetMap, which has those too. */
export async function openStreets(
  files: [File, ...File[]],
  layer: string | undefined,
  addBuildings: () => void,
): Promise<void> {
  const [given, { name }] = [{ files, layer }, files[0]];
  const read = await withProgress(`Reading ${name}`, (work) => readStreets(given, work));
  if (!read) return;
  streetFile.value = given;
  panel.value = 'data';
  const action = /\.pbf$/i.test(name) ? { label: 'Add its buildings', run: addBuildings } : undefined;
  const doubts = read.warnings.map((warning) => ` Note: ${warning}.`).join('');
  notify('streets', `Walks and the shade of streets now use “${name}”.${doubts}`, { calm: true, action });
}
