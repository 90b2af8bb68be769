import { signal } from '@preact/signals';
import { Download } from 'lucide-preact';
import { useEffect } from 'preact/hooks';
import { useMap } from '../../kit/map/context';
import { frame, seenBounds } from '../../kit/map/frame';
import { whenGone } from '../../kit/state/owned';
import { countText, positionText } from '../../kit/text/format';
import { Field, Problem } from '../../kit/widgets/controls';
import { LayerCard } from '../../kit/widgets/LayerCard';
import { Panel } from '../../kit/widgets/Panel';
import { Warnings } from '../../kit/widgets/Warnings';
import { notices, notify } from '../../kit/work/notices';
import { pin, pinInView, site } from '../../model/question/pin';
import { outage, tryElevationAgain } from '../../model/scene/source';
import { worldCanopyLayer } from '../../model/scene/world-canopy';
import type { Elevation } from '../../model/settings/config';
import { basemap } from '../../model/view/basemap';
import { panel, whenClosed } from '../../model/view/workspace';
import { canWorkOffline } from './install';
import { isBusy, offered, saveArea, weigh } from './saving';
import { areas, describe, listAreas, sweep, unlist, type Area, type Listed } from './store';
import { elevationObstacle, maySaveBasemap } from './terms';
import { boxesAlong, type Box } from './tiles';

interface Props {
  elevation: Elevation;
  route?: { name: string; track: Record<'lng' | 'lat', ArrayLike<number>> };
}

/** Whether the browser has promised to keep this site's storage. */
const isPersistent = signal(true);

const megabytes = (bytes: number) =>
  `${bytes < 1e7 ? Math.max(bytes / 1e6, 0.1).toFixed(1) : Math.round(bytes / 1e6)} MB`;

const canUndo = () => notices.value.some(({ topic }) => topic === 'area');
const tidy = () => void (isBusy.peek() || offered.peek() || canUndo() ? listAreas() : sweep());
whenGone(canUndo, () => setTimeout(tidy, 1000));
whenClosed('offline', () => ((offered.value = null), setTimeout(tidy)));

export function OfflinePanel({ elevation, route }: Props) {
  const { map } = useMap();
  const shown = basemap.value;
  const hasBasemap = shown && maySaveBasemap(shown);
  const obstacle = canWorkOffline()
    ? elevationObstacle(elevation)
    : 'Browsers save areas only on an HTTPS address, and not in every private window.';
  useEffect(() => {
    if (!canWorkOffline()) return;
    tidy();
    void navigator.storage.persisted().then((answer) => (isPersistent.value = answer));
  }, []);

  function offer(name: string, boxes: Box[]) {
    const styles = hasBasemap ? [shown.style, shown.darkStyle ?? []].flat() : [];
    offered.value = null;
    void weigh({ version: 1, id: crypto.randomUUID(), name, boxes, elevation: elevation.source, styles });
  }
  async function offerView() {
    const name = (pinInView.value && pin.value?.name) || positionText(site.value);
    offer(name, [(await seenBounds(map)).toArray().flat() as Box]);
  }
  const doubts = [
    shown && !hasBasemap && 'The terms of this basemap may not allow saving it, so it and its buildings are left out',
    worldCanopyLayer().length > 0 &&
      'The worldwide trees are not saved. Turn them off under Data to get answers offline',
    areas.value.length > 0 &&
      !isPersistent.value &&
      'This browser does not promise to keep saved areas, and Safari drops them after a week without a visit. Add Shadecast to your home screen, and look here before you set off',
  ];
  return (
    <Panel title="Use offline">
      {offered.value ? (
        <Offer {...offered.value} />
      ) : (
        <div class="row">
          <button class="button primary" disabled={!!obstacle || isBusy.value} onClick={() => void offerView()}>
            <Download size={16} /> Save this area
          </button>
          {route && (
            <button
              class="button"
              disabled={!!obstacle || isBusy.value}
              onClick={() => offer(route.name, boxesAlong(route.track))}
            >
              Save the route
            </button>
          )}
        </div>
      )}
      <Problem>{obstacle}</Problem>
      <p class="note">
        It keeps the ground in view, its buildings and its basemap, and the far mountains that shade it. You are told
        the size first.
      </p>
      <Warnings list={doubts.filter((doubt) => typeof doubt === 'string')} />
      {areas.value.map((area) => (
        <Saved key={area.id} area={area} />
      ))}
    </Panel>
  );
}

function save(area: Area): void {
  void navigator.storage.persist().then((answer) => (isPersistent.value = answer));
  void saveArea(area);
}

function Offer({ area, bytes, tiles }: NonNullable<typeof offered.value>) {
  const rename = (name: string) => (offered.value = { area: { ...area, name: name || area.name }, bytes, tiles });
  return (
    <>
      <p class="headline" role="status">
        <span>
          About <b>{megabytes(bytes)}</b> in {countText(tiles)} tiles
        </span>
      </p>
      <Field label="Name">
        <input defaultValue={area.name} maxLength={60} onInput={(event) => rename(event.currentTarget.value.trim())} />
      </Field>
      <div class="row">
        <button class="button primary" onClick={() => save(area)}>
          Save
        </button>
        <button class="button" onClick={() => ((offered.value = null), tidy())}>
          Not now
        </button>
      </div>
    </>
  );
}

function Saved({ area }: { area: Listed }) {
  const { map } = useMap();
  const { name, boxes, bytes, saved } = area;
  function show() {
    panel.value = null;
    frame(
      map,
      {
        lng: boxes.flatMap(([west, , east]) => [west, east]),
        lat: boxes.flatMap(([, south, , north]) => [south, north]),
      },
      18,
    );
    if (outage.value) tryElevationAgain.run();
  }
  function remove() {
    notify('area', `Removed: ${name}.`, { calm: true, action: { label: 'Undo', run: () => void describe(area) } });
    void unlist(area);
  }
  return (
    <LayerCard name={name} remove={isBusy.value ? undefined : remove} hasOwnUndo>
      <p class="note">
        {saved
          ? `${megabytes(bytes)}, saved on ${saved}.`
          : isBusy.value
            ? 'Not whole yet.'
            : `Not whole: ${megabytes(bytes)} so far.`}{' '}
        <button class="link" onClick={show}>
          Show
        </button>
        {!saved && !isBusy.value && (
          <button class="link" onClick={() => save(area)}>
            Resume
          </button>
        )}
      </p>
    </LayerCard>
  );
}
