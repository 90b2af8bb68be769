/** Makes the map, and sets each feature to work on it. */

import { SkyLayer, type MarkerLayer } from 'shadecast/maplibre';
import { openWith } from '../features/files/open';
import { Keeper } from '../features/keeping/keeping';
import { resumeAddress } from '../features/keeping/last-link';
import { followBasemapBuildings } from '../features/layers/basemap-buildings';
import { reportUnusedLayers } from '../features/layers/unused';
import { followWorldCanopy } from '../features/layers/world-canopy';
import { followBasemap } from '../features/map/basemap';
import { createShadedMap } from '../features/map/create';
import { followElevation, homeOf, openChosenElevation } from '../features/map/elevation';
import { followPace } from '../features/map/pace';
import { followRelief } from '../features/map/relief';
import { createMarkers } from '../features/markers/layer';
import { followMeasure } from '../features/measures/shown';
import { followPin } from '../features/place/marker';
import { followResults } from '../features/results/state';
import { followRoute } from '../features/route/route';
import { followWaypoints } from '../features/route/waypoints';
import { followOutline } from '../features/tools/outline';
import { followTown, town } from '../features/town/lazy';
import { walkEnd } from '../features/walk/state';
import type { ShadedMap } from '../kit/map/context';
import { whenWanted } from '../kit/work/when-wanted';
import { chooseFirstTime } from '../model/question/clock';
import { sourceTerrain } from '../model/scene/source';
import { view } from '../model/view/view';
import { panel } from '../model/view/workspace';
import { followClicks } from './clicks';
import { asNewStep, followAddress } from './history';
import { openLink } from './link';
import { closeOrphanedPanels } from './panels';
import { keepScene, openersOf } from './scene';

/** What the start has made, for the controls. */
export interface Running extends ShadedMap {
  markers: MarkerLayer;
  keeper: Keeper;
  openFiles: (files: File[], use?: 'trees') => Promise<void>;
}

/** Opens what the address asks for. Fields that it lacks get a first value that shows something. */
async function openAddress(): Promise<void> {
  resumeAddress();
  const linked = openLink(location.hash);
  const source = await openChosenElevation();
  sourceTerrain.value = source;
  if (!linked.has('map')) {
    view.value = { ...view.value, ...homeOf(source) };
    // A time without an offset is that of the place, which is known only now.
    openLink(location.hash);
  }
  if (linked.has('walkto') && linked.has('walkfrom')) panel.value = 'walk';
  if (!linked.has('t')) chooseFirstTime();
}

export async function start(): Promise<Running> {
  await openAddress();
  const shaded = createShadedMap();
  const { map, shade } = shaded;
  const markers = createMarkers(shaded);
  followMeasure(shaded);
  followBasemap(shaded);
  followElevation(shaded, asNewStep);
  followRelief(shaded);
  followPace(shaded);
  // In this order they are put back on each new style.
  shade.addTo(map);
  new SkyLayer(shade).addTo(map);
  followRoute(map);
  followWaypoints(shaded);
  followOutline(map);
  followBasemapBuildings(shaded);
  followWorldCanopy(shaded);
  followPin(shaded, () => !!town.value?.pinIsOnFace.value);
  followTown(shaded);
  followResults(shaded);
  whenWanted(
    () => walkEnd.value,
    async () => (await import('../features/walk/walk')).followWalk(map),
  );
  followClicks(map, markers);
  reportUnusedLayers();
  closeOrphanedPanels();

  const keeper = keepScene(map);
  followAddress(map);
  const openers = openersOf(map, keeper);
  return { map, shade, markers, keeper, openFiles: (files, use) => openWith(openers, files, use) };
}
