import { useSignal } from '@preact/signals';
import { useMemo } from 'preact/hooks';
import type { SunState } from 'shadecast/maplibre';
import { useMapEvent, useScene } from '../map/scene';
import { panel, setPin } from '../state/store';
import { Facts } from '../ui/controls';
import { Panel } from '../ui/Panel';
import { answer, heightAsPin, stateOf } from './answer';
import { hoursFacts } from './PeriodSun';
import { chosen, drawnCounts, points, STATE_TEXT, titleOf } from './state';

/** One row's attributes. */
export function MarkerPanel() {
  const { markers } = useScene();
  const [table, index] = [points.value?.table, chosen.value];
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
    <Panel title={titleOf(table, index)} name="Marker">
      <p>{answer.value ? <StateBadge state={stateOf(index, 'unknown')} /> : <DrawnState index={index} />}</p>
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
  const { markers } = useScene();
  const rests = useSignal(0);
  useMapEvent('idle', () => rests.value++);
  const state = useMemo(() => markers.sunState(index), [markers, index, rests.value, drawnCounts.value]);
  return <StateBadge state={state} provisional />;
}

export function StateBadge({ state, provisional }: { state: SunState; provisional?: boolean }) {
  return (
    <span class={`badge ${state === 'sun' ? 'lit' : state}`}>
      {STATE_TEXT[state]}
      {provisional && ', provisional'}
    </span>
  );
}
