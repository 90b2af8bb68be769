/** What the panorama shows, and how fingers, the mouse and keys change it. */

import { computed, signal } from '@preact/signals';
import { moonPosition, sunPosition, surveyPanorama, type Panorama, type Sighting } from 'shadecast';
import { local, MINUTE } from '../../kit/text/calendar';
import { resource } from '../../kit/work/resource';
import { body } from '../../model/question/mode';
import { viewpoint } from '../../model/question/pin';
import { placeDay, placeZone, survey } from '../../model/question/survey';
import { seek, time } from '../../model/question/time';
import { terrain } from '../../model/scene/surface';
import { panel, whenClosed } from '../../model/view/workspace';
import type { Path, Picture } from './draw';
import { moved, project, ridgesToward, unproject, type Lens, type Point } from './lens';

/** The eye of someone who stands at a pin on the ground, in metres. */
const STANDING = 1.6;
const PATH_STEP = 2 * MINUTE;
/** Pixels within which a disc is grabbed, a ridge is tapped, and a press has not moved. */
const REACH = { disc: 30, ridge: 24, tap: 6 };
/** The pixels that the header and the footer take. */
const CARDS = { above: 70, below: 130 };
const POSITIONS = { sun: sunPosition, moon: moonPosition };

export const eye = computed(() => {
  const { value, pending } = survey.value;
  if (panel.value !== 'panorama') return undefined;
  if (viewpoint.value) return viewpoint.value;
  if (!value || pending) return undefined;
  return { lng: value.at.lng, lat: value.at.lat, altitude: value.place.elevation + (value.height || STANDING) };
});

export const traced = resource((signal) => eye.value && surveyPanorama(terrain.peek()!, eye.value, { signal }));
export const lens = signal<Lens | null>(null);
whenClosed('panorama', () => (lens.value = viewpoint.value = null));

/** The ridge that was tapped. Its distance and direction hold for one eye only. */
export const chosen = signal<Sighting | null>(null);
eye.subscribe(() => (chosen.value = null));

const paths = computed(() => {
  const [from, to] = placeDay.value;
  const at = eye.value;
  const zone = placeZone.value;
  const path = (name: 'sun' | 'moon'): Path =>
    Array.from({ length: at ? (+to - +from) / PATH_STEP : 0 }, (_, step) => {
      const time = +from + step * PATH_STEP;
      const label = step % 30 === 0 ? `${local(time, zone).hour}:00` : undefined;
      return { ...POSITIONS[name](new Date(time), at!), time, label };
    });
  return { sun: path('sun'), moon: path('moon') };
});

export const picture = computed((): Omit<Picture, 'peaks'> | undefined => {
  const at = eye.value;
  const { value: panorama, pending } = traced.value;
  const now = new Date(time.value);
  if (!at || !panorama || pending || !lens.value) return undefined;
  const bodies = { sun: sunPosition(now, at), moon: moonPosition(now, at) };
  return { panorama, lens: lens.value, ...bodies, paths: paths.value, chosen: chosen.value };
});

/** Faces the sun or the moon, or the top of its path if it is far below the horizon, with the ridges in view too. */
export function firstLens(panorama: Panorama, width: number, height: number): Lens {
  const now = picture.peek()?.[body.peek()] ?? POSITIONS[body.peek()](new Date(time.peek()), eye.peek()!);
  const highest = paths.peek()[body.peek()].reduce((a, b) => (b.altitude > a.altitude ? b : a));
  const { azimuth, altitude } = now.altitude > -10 ? now : highest;
  const ridge = ridgesToward(panorama, azimuth).at(-1)?.altitude ?? 0;
  // From a summit the ridges lie under the horizontal.
  const [top, bottom] = [Math.max(altitude, ridge, 12) + 2, Math.min(ridge - 9, -3)];
  const scale = Math.min(width / 50, Math.max(height - CARDS.above - CARDS.below, height / 2) / (top - bottom));
  return { azimuth, altitude: bottom + (height / 2 - CARDS.below) / scale, scale, width, height };
}

const move = (by: Point, factor = 1, about?: Point) => void (lens.value &&= moved(lens.value, by, factor, about));

/** Chooses the ridge on whose face a point lies, or the skyline if the point is just above it. */
function tap(point: Point): void {
  const { panorama, lens } = picture.peek()!;
  const { azimuth, altitude } = unproject(lens, point);
  const ridges = ridgesToward(panorama, azimuth);
  const skyline = ridges.at(-1);
  const justAbove = skyline && (altitude - skyline.altitude) * lens.scale < REACH.ridge ? skyline : null;
  chosen.value = ridges.find((ridge) => ridge.altitude >= altitude) ?? justAbove;
}

const apart = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

/** One pointer drags a disc along its path or turns the view, and two magnify. */
export function followPointers(canvas: HTMLCanvasElement): void {
  const down = new Map<number, Point>();
  /** The path of the disc that is being dragged. */
  let held: Path | undefined;
  /** Pixels since the press, to tell a tap from a drag. */
  let travelled = 0;
  canvas.onpointerdown = ({ pointerId, offsetX: x, offsetY: y }) => {
    const shown = picture.peek();
    if (!shown) return;
    canvas.setPointerCapture(pointerId);
    down.set(pointerId, { x, y });
    const grabbed = (['sun', 'moon'] as const).find(
      (name) => apart(project(shown.lens, shown[name]), { x, y }) < REACH.disc,
    );
    const isPinch = down.size > 1;
    held = isPinch ? undefined : grabbed && shown.paths[grabbed];
    travelled = isPinch ? Infinity : 0;
  };
  canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
    const [last, now] = [down.get(pointerId), { x, y }];
    if (!last) return;
    const other = [...down.values()].find((point) => point !== last);
    down.set(pointerId, now);
    travelled += apart(last, now);
    if (!held) {
      const by = { x: (x - last.x) / down.size, y: (y - last.y) / down.size };
      if (!other) return move(by);
      const between = { x: (x + other.x) / 2, y: (y + other.y) / 2 };
      return move(by, apart(now, other) / Math.max(apart(last, other), 1), between);
    }
    const miss = (step: Path[number]) => apart(project(lens.peek()!, step), now);
    seek(held.reduce((a, b) => (miss(b) < miss(a) ? b : a)).time);
  };
  canvas.onpointerup = ({ pointerId, offsetX: x, offsetY: y }) => {
    if (down.delete(pointerId) && !held && travelled < REACH.tap) tap({ x, y });
  };
  canvas.onpointercancel = ({ pointerId }) => down.delete(pointerId);
  canvas.onwheel = (event) => {
    event.preventDefault();
    move({ x: -event.deltaX, y: 0 }, 2 ** (-event.deltaY / 400), { x: event.offsetX, y: event.offsetY });
  };
}

/** Chooses the next farther or nearer ridge in the middle of the view, starting with the skyline. */
function step(way: number): void {
  const ridges = ridgesToward(picture.peek()!.panorama, lens.peek()!.azimuth);
  const index = ridges.findIndex(
    ({ azimuth, distance }) => azimuth === chosen.peek()?.azimuth && distance === chosen.peek()?.distance,
  );
  chosen.value = (index < 0 ? ridges.at(-1) : ridges[index + way]) ?? chosen.peek();
}

const STILL = { x: 0, y: 0 };
export const zoom = (factor: number) => move(STILL, factor);
const KEYS: Record<string, () => void> = {
  ArrowLeft: () => move({ x: 40, y: 0 }),
  ArrowRight: () => move({ x: -40, y: 0 }),
  PageUp: () => move({ x: 0, y: 80 }),
  PageDown: () => move({ x: 0, y: -80 }),
  ArrowUp: () => step(1),
  ArrowDown: () => step(-1),
  '+': () => zoom(1.4),
  '=': () => zoom(1.4),
  '-': () => zoom(1 / 1.4),
};

export function onKey(event: KeyboardEvent): void {
  const act = KEYS[event.key];
  if (!act || !picture.peek() || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
}
