/** What a stored scene is made of, and who opens each kind of file. */

import type { Map as MapLibreMap } from 'maplibre-gl';
import { forgetTarget } from '../features/alignments/target';
import type { Openers } from '../features/files/open';
import { SceneActions } from '../features/keeping/actions';
import { ShownScene } from '../features/keeping/contents';
import { Keeper } from '../features/keeping/keeping';
import { addBuildings, addRaster } from '../features/layers/open';
import { openPointFile } from '../features/markers/open';
import { chosenElevation } from '../features/map/elevation';
import { MARKERS_PART } from '../features/markers/part';
import { dropWeather } from '../features/place/weather';
import { forgetFilm } from '../features/record/plan';
import { result as film } from '../features/record/result';
import { loadResults, RESULT_PART } from '../features/results/state';
import { ROUTE_PART } from '../features/route/part';
import { openRoute } from '../features/route/route';
import { loadTown } from '../features/town/lazy';
import { STUDY_PART } from '../features/town/stored';
import { walkEnd } from '../features/walk/state';
import type { Files } from '../kit/state/parts';
import { jobs } from '../kit/work/job';
import { reportingFailure } from '../kit/work/notices';
import { onDemand } from '../kit/work/on-demand';
import { setPin } from '../model/question/pin';
import { SCENE_PARTS } from '../model/scene/parts';
import { followProposal } from '../model/scene/proposal';
import { STREETS_PART } from '../model/scene/streets';
import { recording } from '../model/view/workspace';
import { isOwnAddress } from './history';
import { goToLink, sceneLink } from './link';

const { elevation, buildings, ...laterParts } = SCENE_PARTS;

/** By the `kind` of their layers, in the order of storing. A new kind also goes into docs/reference/scenes.md. */
const PARTS = {
  elevation,
  buildings,
  markers: MARKERS_PART,
  route: ROUTE_PART,
  ...laterParts,
  study: STUDY_PART,
  streets: STREETS_PART,
  result: RESULT_PART,
};

export function keepScene(map: MapLibreMap): Keeper {
  const actions = new SceneActions(new ShownScene(PARTS), {
    link: sceneLink,
    goToLink: (link) => goToLink(map, `#${link}`),
    elevation: () => chosenElevation.value.id,
    isOwnAddress,
    forgetQuestions() {
      setPin(null);
      walkEnd.value = null;
      forgetTarget();
      forgetFilm();
    },
  });
  const keeper = new Keeper(actions);
  followProposal(keeper.isBack);
  return keeper;
}

/** What must be done before the page may be reloaded, if anything. */
export function wouldLose({ needsSaving }: Keeper): string | undefined {
  if (recording.value || jobs.value.length > 0) return 'Wait for the work under way to end.';
  if (film.value) return 'Download your film or picture, and press Record another first.';
  return needsSaving.value
    ? 'Your scene is not stored in this browser yet. Wait, or save it as a file first.'
    : undefined;
}

async function openStreets(map: MapLibreMap, files: Files, layer?: string): Promise<void> {
  const [file] = files;
  // Each use gets a file of its own, by which the scene tells the two apart.
  const asBuildings = () => void reportingFailure(file, () => addBuildings(map, new File([file], file.name)));
  return (await onDemand(import('../features/layers/streets'), 'streets')).openStreets(files, layer, asBuildings);
}

const openResult = async (map: MapLibreMap, [file]: Files) => (await loadResults()).openResult(map, file);

export const openersOf = (map: MapLibreMap, { actions }: Keeper): Openers => ({
  scene: async ([file]) => void (await actions.openFile(file)),
  raster: (files) => addRaster(map, files),
  buildings: ([file]) => addBuildings(map, file),
  vectors: async (files, use) =>
    (await onDemand(import('../features/vectors/open'), 'GIS files')).openVectors(
      files,
      {
        buildings: ([file]) => addBuildings(map, file),
        trees: async (chosen) => (await loadTown()).addTrees(map, chosen),
        streets: (chosen, { layer }) => openStreets(map, chosen, layer),
        result: (chosen) => openResult(map, chosen),
        markers: ([file], choice) => openPointFile(map, file, choice),
      },
      use,
    ),
  // Materials and textures cast no shade, so only a model's buffers are kept.
  model: async ([file, ...others]) =>
    (await loadTown()).addModel(map, [file, ...others.filter(({ name }) => /bin$/i.test(name))]),
  route: ([file]) => openRoute(map, file),
  streets: (files) => openStreets(map, files),
  result: (files) => openResult(map, files),
  weather: ([file]) => dropWeather(file),
  points: async ([file, ...others]) =>
    others.length > 0
      ? (await onDemand(import('../features/markers/together'), 'tables')).openTogether(map, [file, ...others])
      : openPointFile(map, file),
});
