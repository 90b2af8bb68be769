/** Files that are dropped or chosen. What each holds is told by its name and its first and last bytes. */

import type { Map as MapLibreMap } from 'maplibre-gl';
import { frame } from '../map/frame';
import { openPoints } from '../markers/state';
import { openRoute } from '../route/route';
import { notify, reasonOf, withdraw } from '../state/notices';
import { addBuildings, addRaster } from '../surface/surface';

const RASTER = /\.(tiff?|hgt|zip|pmtiles)$/i;
const PEEK = 1 << 18;

export async function openFiles(map: MapLibreMap, files: Iterable<File>): Promise<void> {
  for (const file of [...files]) await reportingFailure(file, () => openFile(map, file));
}

export async function reportingFailure(file: File, open: () => Promise<void>): Promise<void> {
  const topic = `file ${file.name}`;
  withdraw(topic);
  await open().catch((error: unknown) => {
    const reason = reasonOf(error);
    notify(topic, reason.includes(file.name) ? reason : `Cannot read ${file.name}. ${reason}`);
  });
}

async function openFile(map: MapLibreMap, file: File): Promise<void> {
  if (RASTER.test(file.name)) return addRaster(map, file);
  const [head, tail] = await Promise.all([file.slice(0, PEEK).text(), file.slice(-PEEK).text()]);
  if (/^\s*</.test(head) && /<(\w+:)?(trk|rte)pt\b/.test(head + tail)) {
    if (/<(\w+:)?wpt\b/.test(head)) await reportingFailure(file, () => openPointFile(map, file));
    return openRoute(map, file);
  }
  const geometry = /^\s*[{[]/.test(head) && /"type"\s*:\s*"(?:Multi)?(Point|Polygon)"/.exec(head)?.[1];
  return geometry === 'Polygon' ? addBuildings(map, file) : openPointFile(map, file);
}

export async function openPointFile(map: MapLibreMap, ...source: Parameters<typeof openPoints>): Promise<void> {
  const table = await openPoints(...source);
  if (table) frame(map, table);
}
