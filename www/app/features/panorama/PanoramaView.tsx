import './panorama.css';
import { useSignal, useSignalEffect, type Signal } from '@preact/signals';
import { Compass, Download, Minus, Plus, X } from 'lucide-preact';
import type { FunctionComponent } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Sighting } from 'shadecast';
import { useMap } from '../../kit/map/context';
import { frame } from '../../kit/map/frame';
import { isFinger } from '../../kit/map/pointer';
import { wrapped, type Position } from '../../kit/map/position';
import { local } from '../../kit/text/calendar';
import { clockText, COMPASS, dateText, distanceText, positionText } from '../../kit/text/format';
import { IconButton } from '../../kit/widgets/controls';
import { Trouble } from '../../kit/widgets/Trouble';
import { notify, withdraw } from '../../kit/work/notices';
import { save } from '../../kit/work/save';
import { body } from '../../model/question/mode';
import { pin, viewpoint } from '../../model/question/pin';
import { placeZone, survey } from '../../model/question/survey';
import { time } from '../../model/question/time';
import { troubleOf } from '../../model/scene/source';
import { terrain } from '../../model/scene/surface';
import { closeTopmost, panel } from '../../model/view/workspace';
import { compass, toggleCompass } from './compass';
import { drawPanorama } from './draw';
import { visiblePeaks, type Named, type Peak } from './peaks';
import * as view from './view';

const RADIANS = Math.PI / 180;
const EARTH_RADIUS = 6_371_009;
const HELP =
  'The view from the pin. Left and right turn it, up and down choose a ridge, plus and minus zoom, and comma and full stop move the time.';

const COMPASS_STATES = {
  on: 'A compass errs by some degrees: drag the picture until it fits.',
  absent: 'No compass answers. Allow this site the motion sensors.',
};

const close = () => panel.value === 'panorama' && closeTopmost();
const title = () => viewpoint.value?.name ?? pin.value?.name ?? (pin.value ? positionText(pin.value) : '');
const moment = () => `${dateText(time.value, placeZone.value, 'short')}, ${clockText(time.value, placeZone.value)}`;

/** The place that lies along a great circle. */
function placeOf(from: Position, { azimuth, distance }: Sighting): Position {
  const lat = from.lat * RADIANS;
  const way = distance / EARTH_RADIUS;
  const heading = azimuth * RADIANS;
  const sine = Math.sin(lat) * Math.cos(way) + Math.cos(lat) * Math.sin(way) * Math.cos(heading);
  const east = Math.atan2(Math.sin(heading) * Math.sin(way) * Math.cos(lat), Math.cos(way) - Math.sin(lat) * sine);
  return { lng: wrapped(from.lng + east / RADIANS), lat: Math.asin(sine) / RADIANS };
}

/** The picture with its place, its time and the data's credits. */
function savePicture(shown: HTMLCanvasElement): void {
  const copy = Object.assign(document.createElement('canvas'), { width: shown.width, height: shown.height });
  const context = copy.getContext('2d')!;
  const { width, height } = view.lens.value!;
  context.drawImage(shown, 0, 0);
  context.scale(copy.width / width, copy.height / height);
  Object.assign(context, { fillStyle: '#fff', font: '600 16px Inter, system-ui, sans-serif' });
  context.fillText(`${title()} · ${moment()}`, 16, height - 36, width - 32);
  context.font = '11px Inter, system-ui, sans-serif';
  context.fillText(credits(), 16, height - 16, width - 32);
  const stamp = local(time.value, placeZone.value).toPlainDateTime().toString({ smallestUnit: 'minute' });
  copy.toBlob((blob) => blob && save(`shadecast-panorama-${stamp.replace(':', '')}.png`, blob));
}

const credits = () => document.querySelector('.credits')?.textContent.trim() ?? '';

export interface PanoramaProps {
  /** The control that moves the time of day. */
  Ruler: FunctionComponent;
  /** The person's own places around an eye, which are named along with the peaks. */
  placesAround: (eye: Position) => Named[];
  /** Takes a ridge that the person wants to find on the map. */
  onFind: (ridge: Position) => void;
}

export function PanoramaView({ Ruler, placesAround, onFind }: PanoramaProps) {
  const { map } = useMap();
  const dialog = useRef<HTMLDialogElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const peaks = useSignal<Peak[]>([]);
  const size = useSignal<{ width: number; height: number } | null>(null);

  useLayoutEffect(() => {
    const element = canvas.current!;
    dialog.current!.showModal();
    element.focus();
    view.followPointers(element);
    const observer = new ResizeObserver(
      () => (size.value = { width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  useSignalEffect(() => {
    const { value, pending } = view.traced.value;
    const room = size.value;
    const old = view.lens.peek();
    if (value && !pending && room)
      view.lens.value = old ? { ...old, ...room } : view.firstLens(value, room.width, room.height);
  });

  useSignalEffect(() => {
    const eye = view.eye.value;
    const cancel = new AbortController();
    if (!eye) return;
    visiblePeaks(map, terrain.peek()!, eye, placesAround(eye), cancel.signal).then(
      (seen) => cancel.signal.aborted || (peaks.value = seen),
      (cause: unknown) => cancel.signal.aborted || notify('peaks', 'The names of the peaks did not load.', { cause }),
    );
    return () => {
      cancel.abort();
      peaks.value = [];
      withdraw('peaks');
    };
  });

  useSignalEffect(() => {
    const picture = view.picture.value;
    const named = peaks.value;
    if (!picture) return;
    const request = requestAnimationFrame(() => {
      const element = canvas.current!;
      const ratio = Math.min(devicePixelRatio, 2);
      [element.width, element.height] = [picture.lens.width * ratio, picture.lens.height * ratio];
      const context = element.getContext('2d')!;
      context.scale(ratio, ratio);
      drawPanorama(context, { ...picture, peaks: named });
    });
    return () => cancelAnimationFrame(request);
  });

  const error = (viewpoint.value ? undefined : survey.value.error) ?? view.traced.value.error;
  const ready = view.lens.value !== null;
  return (
    <dialog
      class="panorama"
      ref={dialog}
      aria-label="Panorama"
      aria-busy={!ready}
      onClose={close}
      onKeyDown={(event) => event.key === 'Escape' && (event.preventDefault(), close())}
    >
      <canvas ref={canvas} tabIndex={0} role="application" aria-label={HELP} onKeyDown={view.onKey} />
      <header>
        <h2 class="card">{title()}</h2>
        <div class="card">
          {isFinger() && (
            <IconButton
              icon={Compass}
              label="Follow the compass"
              aria-pressed={compass.value === 'on'}
              onClick={() => void toggleCompass()}
            />
          )}
          <IconButton icon={Plus} label="Zoom in" onClick={() => view.zoom(1.4)} />
          <IconButton icon={Minus} label="Zoom out" onClick={() => view.zoom(1 / 1.4)} />
          <IconButton
            icon={Download}
            label="Save picture"
            disabled={!ready}
            onClick={() => savePicture(canvas.current!)}
          />
          <IconButton icon={X} label="Close" onClick={close} />
        </div>
      </header>
      <footer class="card">
        {error !== undefined ? (
          <Trouble {...troubleOf(error)} />
        ) : ready ? (
          <Reading onFind={onFind} />
        ) : (
          <p>Tracing the ridges…</p>
        )}
        <Ruler />
        <PeakList peaks={peaks} />
      </footer>
    </dialog>
  );
}

function Reading({ onFind }: Pick<PanoramaProps, 'onFind'>) {
  const { map } = useMap();
  const ridge = view.chosen.value;
  function show() {
    const eye = view.eye.value!;
    const at = placeOf(eye, ridge!);
    onFind(at);
    frame(map, { lng: [at.lng, eye.lng], lat: [at.lat, eye.lat] });
  }
  return (
    <p class="reading">
      <b>{moment()}</b>{' '}
      <span role="status">
        {ridge
          ? `${distanceText(ridge.distance)} ${COMPASS[Math.round(ridge.azimuth / 45) % 8]}, ${ridge.altitude.toFixed(1)}° high`
          : compass.value === 'off'
            ? `Drag the ${body.value}, or tap a ridge.`
            : COMPASS_STATES[compass.value]}
      </span>{' '}
      {ridge && (
        <button class="chip" onClick={show}>
          Find on the map
        </button>
      )}
      <small>{credits()}</small>
    </p>
  );
}

/** The names, for those who cannot see the picture. */
function PeakList({ peaks }: { peaks: Signal<Peak[]> }) {
  const named = new Map(peaks.value.map((peak) => [peak.name, peak]));
  return (
    <ul class="unseen" aria-label="In sight">
      {[...named.values()].slice(0, 200).map(({ name, distance, azimuth }) => (
        <li key={name}>{`${name}, ${distanceText(distance)} toward ${Math.round(azimuth)}°`}</li>
      ))}
    </ul>
  );
}
