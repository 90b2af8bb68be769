/** Opens files of trees and 3D models, and shows where they stand. */

import type { Map as MapLibreMap } from 'maplibre-gl';
import { reveal, showBounds } from '../../kit/map/frame';
import type { Files } from '../../kit/state/parts';
import { codeOf } from '../../kit/text/problems';
import { withProgress } from '../../kit/work/job';
import { modelLayer, modelOf, models, type ModelFile } from '../../model/scene/models';
import { showProposal } from '../../model/scene/proposal';
import { removeRaster, type Raster } from '../../model/scene/rasters';
import { tryOut } from '../../model/scene/surface';
import { treeFiles, treesLayer } from '../../model/scene/trees';
import { replaces } from '../../model/scene/vectors';
import { panel } from '../../model/view/workspace';

export async function addTrees(map: MapLibreMap, files: Files): Promise<void> {
  const older = treeFiles.value.find(([other]) => replaces(files[0], other));
  const planted = await withProgress(`Reading ${files[0].name}`, ({ signal }) =>
    tryOut(treesLayer(files), signal, older?.[0]),
  );
  if (!planted) return;
  treeFiles.value = [...treeFiles.value.filter((other) => other !== older), files];
  panel.value = 'town';
  showBounds(map, planted);
}

/** Turns a raster of solid heights into a canopy. */
export async function takeAsTrees(map: MapLibreMap, raster: Raster): Promise<void> {
  await addTrees(map, raster.files);
  if (treeFiles.value.includes(raster.files)) removeRaster(raster);
}

/** The zoom at which one house fills the view. */
export const CLOSE_UP = 19;

export const isIfc = ({ name }: File) => /\.ifc(\.?zip)?$/i.test(name);

/** Placing by hand begins where the file has put the model. */
export function takePlace(model: ModelFile, middle?: { lon: number; lat: number }): void {
  if (middle) [model.lng.value, model.lat.value] = [middle.lon, middle.lat];
}

/**
 * A model without a place of its own lands in the middle of the map, and an open model of the same name is replaced
 * where it stands. A model without a usable CRS is listed all the same, so that it can be given one.
 */
export async function addModel(map: MapLibreMap, files: Files): Promise<void> {
  const older = models.value.find((other) => other.files[0].name === files[0].name);
  const added = { ...(older ?? modelOf(files)), files };
  if (!older) ({ lng: added.lng.value, lat: added.lat.value } = map.getCenter().wrap());
  // A new OBJ may say which of its axes is up.
  const up = !older && /\.obj$/i.test(files[0].name) ? undefined : added.up.value;
  if (!older) added.ownPlace.value = isIfc(files[0]);
  const reading = withProgress(`Reading ${files[0].name}`, ({ signal }) => {
    const read = () => tryOut({ ...modelLayer(added), up }, signal, older?.files[0]);
    return read().catch((error: unknown) => {
      if (!added.ownPlace.value || !String(error).includes('say where it stands')) throw error;
      added.ownPlace.value = false;
      return read();
    });
  });
  const report = await reading.catch((error: unknown) => {
    if (codeOf(error) !== 'crs-unknown') throw error;
    return null;
  });
  if (report === undefined) return;
  const model = report?.model;
  // A city model shows what stands, and any other is a design.
  if (!older) added.existing.value = !added.ownPlace.value && (model?.isLocated ?? true);
  if (added.ownPlace.value) takePlace(added, model?.middle);
  if (model && !up) added.up.value = model.up;
  if (!added.existing.value) showProposal();
  models.value = [...models.value.filter((other) => other !== older), added];
  panel.value = 'town';
  if (!report || !model) return;
  if (model.isLocated) return showBounds(map, report, model.middle && CLOSE_UP);
  if (map.getZoom() < 16) map.jumpTo({ zoom: 17.5 });
  reveal(map, { lng: added.lng.value, lat: added.lat.value });
}
