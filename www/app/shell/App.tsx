import { useEffect } from 'preact/hooks';
import { DropZone } from '../features/files/DropZone';
import { Footer } from '../features/map/Footer';
import { MapButtons } from '../features/map/MapButtons';
import { SunLines } from '../features/map/SunLines';
import { MarkersContext } from '../features/markers/layer';
import { MarkerCount, MarkerTooltip } from '../features/markers/overlays';
import { pointed } from '../features/markers/state';
import { MeasureBar, ModeChoice } from '../features/measures/MeasureBar';
import { results } from '../features/results/state';
import { WaypointTooltip } from '../features/route/Waypoints';
import { goTo, type Destination } from '../features/search/go';
import { Search } from '../features/search/Search';
import { Dock } from '../features/time/Dock';
import { onShortcut } from '../features/time/keys';
import { DragGesture } from '../features/tools/DragGesture';
import { MapContext } from '../kit/map/context';
import { ClosePanel } from '../kit/widgets/Panel';
import { Removing } from '../kit/widgets/Remove';
import { mode } from '../model/question/mode';
import { sunLines } from '../model/settings/preferences';
import { panel, recording, tool } from '../model/view/workspace';
import { asNewStep } from './history';
import { lazyPanel } from './lazy';
import { Notices } from './Notices';
import { PanelButtons } from './PanelButtons';
import { PANELS } from './panels';
import { removingFrom } from './removal';
import type { Running } from './start';

const Viewfinder = lazyPanel<object>(async () => (await import('../features/record/index')).Viewfinder);

const closePanel = () => (panel.value = null);

export function App(running: Running) {
  return (
    <MapContext value={running}>
      <MarkersContext value={running.markers}>
        <Removing value={removingFrom(running.keeper.actions)}>
          <Controls {...running} />
        </Removing>
      </MarkersContext>
    </MapContext>
  );
}

function Controls(running: Running) {
  useEffect(() => {
    addEventListener('keydown', onShortcut);
    return () => removeEventListener('keydown', onShortcut);
  }, []);
  const inHand = tool.value;
  const OpenPanel = !inHand && panel.value && PANELS[panel.value];
  const goInOneStep = (place: Destination, name?: string) => asNewStep(() => goTo(running.map, place, name));

  return (
    <>
      {panel.value === 'record' ? (
        <Viewfinder />
      ) : (
        sunLines.value && mode.value === 'shade' && !['route', 'walk', 'results'].includes(panel.value!) && <SunLines />
      )}
      {(inHand?.gesture === 'box' || inHand?.gesture === 'lasso') && <DragGesture {...inHand} />}
      <div class="layout">
        <Search label="Search for a place or coordinates" hint="Place or coordinates" isMain onChoose={goInOneStep} />
        <PanelButtons />
        <Notices />
        <ClosePanel value={recording.value ? undefined : closePanel}>
          {OpenPanel && <OpenPanel {...running} />}
        </ClosePanel>
        <MapButtons onLocated={goInOneStep} />
        <Footer>
          <MarkerCount />
          {results.value && <results.value.LegendChip />}
        </Footer>
        <Dock ModeChoice={ModeChoice} MeasureBar={MeasureBar} />
      </div>
      <Tooltip />
      <DropZone openFiles={running.openFiles} />
    </>
  );
}

/** A marker's tooltip goes before that of a waypoint in the same place. */
const Tooltip = () => (pointed.value ? <MarkerTooltip /> : <WaypointTooltip />);
