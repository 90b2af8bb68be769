/** The panels, each with what its feature needs of the others. */

import { computed, effect, type ReadonlySignal } from '@preact/signals';
import type { FunctionComponent } from 'preact';
import { setTarget } from '../features/alignments/target';
import { DataPanel, OpenedFile } from '../features/files/DataPanel';
import { SceneSection } from '../features/keeping/SceneSection';
import { SurfaceLayers } from '../features/layers/SurfaceLayers';
import { chosenElevation } from '../features/map/elevation';
import { markersAround } from '../features/markers/around';
import { ExampleButtons } from '../features/markers/Examples';
import { MarkerPanel } from '../features/markers/MarkerPanel';
import { openPointFile } from '../features/markers/open';
import { chosen, points } from '../features/markers/state';
import { GeoTiffExport } from '../features/measures/GeoTiffExport';
import { scaleOf } from '../features/measures/Legend';
import { whenRefined } from '../features/measures/shown';
import { PlacePanel } from '../features/place/PlacePanel';
import { Skyline } from '../features/place/Skyline';
import type { PlaceSlots } from '../features/place/slots';
import { results } from '../features/results/state';
import { route, routeFile } from '../features/route/route';
import { Search } from '../features/search/Search';
import { DayRuler } from '../features/time/rulers';
import { BuildingPanel } from '../features/town/BuildingPanel';
import { edited } from '../features/town/drawing';
import { loadTown, town } from '../features/town/lazy';
import { PlannedLayers, TownButtons } from '../features/town/PlannedLayers';
import { walkEnd } from '../features/walk/state';
import type { Position } from '../kit/map/position';
import { pin, viewpoint } from '../model/question/pin';
import { panel, type PanelName } from '../model/view/workspace';
import { JobButtons, JobsAtPlace } from './jobs';
import { lazyPanel } from './lazy';
import { fragment } from './link';
import { SampleTownButtons } from './sample-town';
import type { Running } from './start';

const AlignPanel = lazyPanel(async () => (await import('../features/alignments/AlignPanel')).AlignPanel);
const PanoramaView = lazyPanel(async () => (await import('../features/panorama/PanoramaView')).PanoramaView);
const MarkersPanel = lazyPanel<object>(async () => (await import('../features/markers/MarkersPanel')).MarkersPanel);
const RoutePanel = lazyPanel(async () => (await import('../features/route/RoutePanel')).RoutePanel);
const WalkPanel = lazyPanel<object>(async () => (await import('../features/walk/WalkPanel')).WalkPanel);
const ColumnsPanel = lazyPanel<object>(async () => (await import('../features/markers/ColumnsPanel')).ColumnsPanel);
const EncodingPanel = lazyPanel<object>(async () => (await import('../features/markers/EncodingPanel')).EncodingPanel);
const RecordPanel = lazyPanel(async () => (await import('../features/record/index')).RecordPanel);
const SettingsPanel = lazyPanel<object>(async () => (await import('../features/map/SettingsPanel')).SettingsPanel);
const SharePanel = lazyPanel(async () => (await import('../features/share/SharePanel')).SharePanel);
const TimePanel = lazyPanel<object>(async () => (await import('../features/time/TimePanel')).TimePanel);
const OfflinePanel = lazyPanel(async () => (await import('../features/offline/OfflinePanel')).OfflinePanel);
const VectorsPanel = lazyPanel<object>(async () => (await import('../features/vectors/VectorsPanel')).VectorsPanel);

function Data({ map, keeper, openFiles }: Running) {
  return (
    <DataPanel openFiles={openFiles}>
      <SampleTownButtons keeper={keeper} />
      <ExampleButtons />
      <OpenedFile file={points.value?.file} shownIn="markers" />
      <OpenedFile file={routeFile.value} shownIn="route" />
      <SurfaceLayers
        drawn={<PlannedLayers />}
        takeAsTrees={async (raster) => (await loadTown()).takeAsTrees(map, raster)}
      />
      <TownButtons />
      <JobButtons />
      <SceneSection keeper={keeper} />
      <GeoTiffExport />
    </DataPanel>
  );
}

/** The town adds to the place's panel once its code has loaded. */
const placeSlots = computed((): PlaceSlots => ({
  Range: town.value?.Guesses,
  SkyMarks: town.value?.SkyMarks,
  Facts: town.value?.Standing,
  Actions: town.value?.PlaceActions,
  Jobs: JobsAtPlace,
  Stance: town.value?.SideAndFloor,
  ArrayOffer: town.value?.FacePanel,
}));

function Route({ map }: Running) {
  return <RoutePanel asMarkers={{ open: (file) => openPointFile(map, file), wouldReplace: () => !!points.value }} />;
}

function Offline() {
  const [file, track] = [routeFile.value, route.value.value];
  return (
    <OfflinePanel elevation={chosenElevation.value} route={file && track ? { name: file.name, track } : undefined} />
  );
}

function aimAt(ridge: Position): void {
  setTarget(ridge);
  panel.value = 'align';
}

export const PANELS: Record<PanelName, FunctionComponent<Running>> = {
  time: () => <TimePanel />,
  settings: () => <SettingsPanel />,
  record: () => <RecordPanel measurePicture={{ whenRefined, scaleOf }} />,
  share: () => <SharePanel fragment={fragment} />,
  data: Data,
  place: () => <PlacePanel slots={placeSlots.value} />,
  align: () => <AlignPanel Finder={Search} />,
  panorama: () => <PanoramaView Ruler={DayRuler} placesAround={markersAround} onFind={aimAt} />,
  markers: () => <MarkersPanel />,
  marker: MarkerPanel,
  columns: () => <ColumnsPanel />,
  encoding: () => <EncodingPanel />,
  vectors: () => <VectorsPanel />,
  route: Route,
  offline: Offline,
  walk: () => <WalkPanel />,
  results: () => results.value && <results.value.ResultsPanel />,
  building: BuildingPanel,
  town: ({ openFiles }) => town.value && <town.value.TownPanel openFiles={openFiles} />,
  takers: () => town.value && <town.value.TakersPanel Skyline={Skyline} />,
};

/** What a panel is about, if that can go while the panel is open: by a button, a link, Undo or another tab. */
const SUBJECTS: Partial<Record<PanelName, ReadonlySignal<unknown>>> = {
  place: pin,
  panorama: computed(() => viewpoint.value ?? pin.value),
  takers: pin,
  markers: points,
  marker: chosen,
  route: routeFile,
  walk: walkEnd,
  building: edited,
};

/** Closes a panel whose subject has gone, so that the next pin or file does not find it open. */
export function closeOrphanedPanels(): void {
  effect(() => {
    const subject = panel.value && SUBJECTS[panel.value];
    if (subject && (subject.value ?? null) === null) panel.value = null;
  });
}
