import { useSignal } from '@preact/signals';
import { useMemo } from 'preact/hooks';
import { useMapEvent } from '../../kit/map/context';
import { titleOf } from '../../kit/text/points';
import { Facts } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';
import { StateBadge } from '../../kit/widgets/points';
import { lightName } from '../../model/question/mode';
import { setPin } from '../../model/question/pin';
import { panel } from '../../model/view/workspace';
import { answer, heightAsPin, stateOf } from './answer';
import { useMarkers } from './layer';
import { hoursFacts } from './PeriodSun';
import { chosen, drawnCounts, points } from './state';

/** One row's attributes. */
export function MarkerPanel() {
  const markers = useMarkers();
  const table = points.value?.table;
  const index = chosen.value;
  if (!table || index === null) return null;
  const row = table.row(index);
  const cells = table.columns.flatMap((column, at) => (row[at] ? [[column, row[at]] as [string, string]] : []));
  async function survey(row: number) {
    const at = { ...markers.position(row), name: titleOf(table!, row) };
    // If the ground does not load, the place's panel says so.
    setPin(at, await heightAsPin(row).catch(() => 0));
    panel.value = 'place';
  }
  return (
    <Panel isAnswer title={titleOf(table, index)} name="Marker">
      <p>
        {answer.value ? (
          <StateBadge light={lightName.value} state={stateOf(index, 'unknown')} />
        ) : (
          <DrawnState index={index} />
        )}
      </p>
      <Facts rows={[...hoursFacts(index), ...cells]} />
      <div class="row">
        <button class="button primary" onClick={() => void survey(index)}>
          Its day and year
        </button>
        <button class="button" onClick={() => (panel.value = 'markers')}>
          All markers
        </button>
      </div>
    </Panel>
  );
}

/** Asking for a state waits for the GPU, so this asks when the count changes or the map rests, not in each frame. */
function DrawnState({ index }: { index: number }) {
  const markers = useMarkers();
  const rests = useSignal(0);
  useMapEvent('idle', () => rests.value++);
  const state = useMemo(() => markers.sunState(index), [markers, index, rests.value, drawnCounts.value]);
  return <StateBadge light={lightName.value} state={state} provisional />;
}
