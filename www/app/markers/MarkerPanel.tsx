import { useSignal } from '@preact/signals';
import { useMapEvent, useScene } from '../map/scene';
import { panel, pin, pinHeight } from '../state/store';
import { Facts } from '../ui/controls';
import { Panel } from '../ui/Panel';
import { chosen, markerHeight, points, STATE_TEXT, titleOf } from './state';

/** One row's attributes. */
export function MarkerPanel() {
  const { markers } = useScene();
  const [table, index] = [points.value?.table, chosen.value];
  if (!table || index === null) return null;
  const row = table.row(index);
  const survey = () =>
    ([pin.value, pinHeight.value, panel.value] = [markers.position(index), markerHeight.value, 'place']);
  return (
    <Panel title={titleOf(table, index)} name="Marker">
      <p>
        <StateBadge index={index} />
      </p>
      <Facts rows={table.columns.flatMap((column, at) => (row[at] ? [[column, row[at]] as [string, string]] : []))} />
      <div class="row">
        <button class="button primary" onClick={survey}>
          Its day and year
        </button>
        <button class="button" onClick={() => (panel.value = 'markers')}>
          All markers
        </button>
      </div>
    </Panel>
  );
}

export function StateBadge({ index }: { index: number }) {
  const { markers } = useScene();
  const frames = useSignal(0);
  useMapEvent('idle', () => frames.value++);
  const state = markers.sunState(index);
  return (
    <span class={`badge ${state === 'sun' ? 'lit' : state}`} data-frames={frames.value}>
      {STATE_TEXT[state]}
    </span>
  );
}
