/** Opens files of trees and 3D models, and shows where they stand. */

import type { Map as MapLibreMap } from 'maplibre-gl';
import { showBounds } from '../../kit/map/frame';
import type { Files } from '../../kit/state/parts';
import { codeOf } from '../../kit/text/problems';
import { withProgress } from '../../kit/work/job';
import { modelOf, models, placingOf, readPlaced } from '../../model/scene/models';
import { showProposal } from '../../model/scene/proposal';
import { removeRaster, type Raster } from '../../model/scene/rasters';
import { bareGround, groundForBuildings } from '../../model/scene/surface';
import { foliageOptions, plant, treeFiles } from '../../model/scene/trees';
import { panel } from '../../model/view/workspace';

export async function addTrees(map: MapLibreMap, files: Files): Promise<void> {
  const ground = groundForBuildings();
  const planted = await withProgress(`Reading ${files[0].name}`, () => plant(ground, files, foliageOptions()));
  if (!planted) return;
  treeFiles.value = [...treeFiles.value.filter(([{ name }]) => name !== files[0].name), files];
  showBounds(map, planted);
}

/** Turns a raster of solid heights into a canopy. */
export async function takeAsTrees(map: MapLibreMap, raster: Raster): Promise<void> {
  await addTrees(map, raster.files);
  if (!treeFiles.value.includes(raster.files)) return;
  removeRaster(raster);
  panel.value = 'town';
}

/**
 * A model without a place of its own lands in the middle of the map, and an open model of the same name is replaced
 * where it stands. CityJSON without a usable CRS is listed all the same, so that it can be given one.
 */
export async function addModel(map: MapLibreMap, files: Files): Promise<void> {
  const older = models.value.find((other) => other.files[0].name === files[0].name);
  const added = { ...(older ?? modelOf(files)), files };
  if (!older) ({ lng: added.lng.value, lat: added.lat.value } = map.getCenter().wrap());
  // A new OBJ may say which of its axes is up.
  const up = !older && /\.obj$/i.test(files[0].name) ? undefined : added.up.value;
  const reading = withProgress(`Reading ${files[0].name}`, ({ signal }) =>
    readPlaced(files, { ...placingOf(added), up }, bareGround(), signal),
  );
  const model = await reading.catch((error: unknown) => {
    if (codeOf(error) !== 'crs-unknown') throw error;
    return null;
  });
  if (model === undefined) return;
  // A city model shows what stands, and a model that is placed by hand is a design.
  if (!older) added.existing.value = model?.isLocated ?? true;
  if (model && !up) added.up.value = model.up;
  if (!added.existing.value) showProposal();
  models.value = [...models.value.filter((other) => other !== older), added];
  panel.value = 'town';
  if (model?.isLocated) showBounds(map, model);
  else if (model && map.getZoom() < 16) map.jumpTo({ zoom: 17.5 });
}
