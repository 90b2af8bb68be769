/** Opens rasters and files of buildings, and shows where they lie. */

import type { Map as MapLibreMap } from 'maplibre-gl';
import { showBounds } from '../../kit/map/frame';
import { whenGone } from '../../kit/state/owned';
import { codeOf } from '../../kit/text/problems';
import { withProgress } from '../../kit/work/job';
import { notify, withdraw } from '../../kit/work/notices';
import { buildingFileOf, buildingFiles, buildingsLayer } from '../../model/scene/buildings';
import { rasterLayer, rasterOf, rasters, type Raster } from '../../model/scene/rasters';
import { tryOut } from '../../model/scene/surface';
import { replaces } from '../../model/scene/vectors';
import { panel } from '../../model/view/workspace';

/** A file without a usable CRS or unit is listed all the same, so that it can be given one. */
export async function addRaster(map: MapLibreMap, files: Raster['files']): Promise<void> {
  const raster = rasterOf(files);
  const { name } = files[0];
  const reading = withProgress(`Reading ${name}`, ({ signal, onProgress }) =>
    tryOut(rasterLayer(raster), signal, undefined, onProgress),
  );
  const opened = await reading.catch((error: unknown) => {
    if (!['crs-unknown', 'unit-unknown'].includes(codeOf(error))) throw error;
    return null;
  });
  if (opened === undefined) return;
  rasters.value = [...rasters.value, raster];
  panel.value = 'data';
  if (opened) showBounds(map, opened);
  if (raster.kind.value !== 'heights') return;
  const named = rasters.value.filter(({ kind }) => kind.value === 'heights').map(({ files }) => `“${files[0].name}”`);
  notify('heights', `Taken as heights above the ground, going by the name: ${named.join(', ')}.`, { calm: true });
}

whenGone(
  () => rasters.value.some(({ kind }) => kind.value === 'heights'),
  () => withdraw('heights'),
);

/** Adds a file to those that are open. A file with the name of an open one is its newer state, and takes its place. */
export async function addBuildings(map: MapLibreMap, file: File): Promise<void> {
  const older = buildingFiles.value.find((other) => replaces(file, other.file));
  const added = { ...(older ?? buildingFileOf(file)), file };
  const built = await withProgress(`Reading ${file.name}`, ({ signal }) =>
    tryOut(buildingsLayer(added), signal, older?.file),
  );
  if (!built) return;
  buildingFiles.value = [...buildingFiles.value.filter((other) => other !== older), added];
  panel.value = 'data';
  showBounds(map, built);
}
