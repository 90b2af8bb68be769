import { Download } from 'lucide-preact';
import { distanceText } from '../../kit/text/format';
import { fileName, instantName } from '../../kit/text/names';
import { Key } from '../../kit/widgets/chart';
import { Facts, NumberField, Segmented } from '../../kit/widgets/controls';
import { Failure } from '../../kit/widgets/Failure';
import { Panel } from '../../kit/widgets/Panel';
import { Remove } from '../../kit/widgets/Remove';
import { Assumed, Warnings } from '../../kit/widgets/Warnings';
import { freshAnswer } from '../../kit/work/resource';
import { save } from '../../kit/work/save';
import { detour, DETOURS, planWalk, prefer, walkEnd } from './state';
import { walk, type Walk } from './walk';

async function saveGpx(): Promise<void> {
  const { gpx, start } = (await freshAnswer(walk)) ?? {};
  if (gpx && start)
    save(fileName('gpx', 'walk', instantName(Date.parse(start))), new Blob([gpx], { type: 'application/gpx+xml' }));
}

export function WalkPanel() {
  const { value, error, pending } = walk.value;
  return (
    <Panel title={prefer.value === 'shade' ? 'The shady walk' : 'The sunny walk'} name="Walk" isAnswer>
      <div class="stack" aria-busy={pending}>
        {value && <Summary {...value} />}
        {pending && <p class="tracing">Finding the way…</p>}
        <Failure what="No walk was found." error={error} />
      </div>
      <Segmented label="Keep to" value={prefer} options={{ shade: 'Shade', sun: 'Sun' }} />
      <div class="row">
        <NumberField label="Detour, % at most" value={detour} {...DETOURS} />
        <button class="button" disabled={!value} onClick={() => void saveGpx()}>
          <Download size={16} /> GPX
        </button>
      </div>
      <Key entries={{ lit: 'Sun', shaded: 'Shade or night' }} />
      <p class="note">The dashed line is the shortest way. Drag either end, or try other starts on the time ruler.</p>
      <Warnings list={value?.warnings ?? []} />
      <Assumed list={value?.assumptions} />
      <div class="row">
        <button class="button always" onClick={() => planWalk()}>
          Another walk
        </button>
        <Remove name="the walk" remove={() => (walkEnd.value = null)}>
          Remove walk
        </Remove>
      </div>
    </Panel>
  );
}

function Summary({ prefer, shortest, ...own }: Walk) {
  const share = (way: Walk['shortest']) => `${Math.round(100 * way[`${prefer}_share`])}%`;
  const length = ({ distance_m, start, end }: Walk['shortest']) =>
    `${distanceText(distance_m)}, ${Math.max(1, Math.round((Date.parse(end) - Date.parse(start)) / 60_000))} min`;
  const isSame = own.distance_m === shortest.distance_m && own.sun_share === shortest.sun_share;
  return (
    <>
      <p class="headline">
        <span>
          <b>{share(own)}</b> in {prefer}
        </span>{' '}
        <small>
          {length(own)}, from {own.start.slice(11, 16)}
        </small>
      </p>
      <Facts
        rows={[['The shortest way', isSame ? 'is this one' : `${share(shortest)} in ${prefer}, ${length(shortest)}`]]}
      />
    </>
  );
}
