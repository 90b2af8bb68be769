import { effect } from '@preact/signals';
import type { LngLat, Point } from 'maplibre-gl';
import { chosen, pointed, points } from '../markers/state';
import { panel, pin, pinHeight, setPin, setTarget, tool } from '../state/store';
import { nextTask } from '../state/tasks';
import { addCorner } from '../surface/planned';
import { town } from '../town/lazy';
import { reveal } from './frame';
import type { Scene } from './scene';

/** A click waits this long, since it may be the first half of a double click that zooms. */
const DOUBLE_CLICK_MS = 220;
const PIN_RADIUS = 8;

/** A click on the map, or Enter for its middle: the corner of a building, a marker's attributes, or a place's sun. */
export function followClicks({ map, markers }: Scene): void {
  const tolerance = () => (matchMedia('(pointer: coarse)').matches ? 12 : 3);
  const isOnPin = (point: Point) => !!pin.value && map.project(pin.value).dist(point) < PIN_RADIUS + tolerance();

  function aim(point: Point, at: LngLat) {
    if (isOnPin(point)) setTarget(pin.value, pinHeight.value);
    else setTarget(at.wrap());
    tool.value = null;
  }

  async function choose(point: Point, at: LngLat) {
    const index = points.value ? await markers.pick(point.x, point.y, tolerance()) : null;
    const { lng, lat } = at.wrap();
    if (isOnPin(point)) panel.value = 'place';
    else if (index !== null) [chosen.value, panel.value] = [index, 'marker'];
    else if (!(await town.value?.pinOnFace(point))) {
      setPin({ lng, lat });
      await nextTask();
      panel.value = 'place';
    }
    reveal(map, at);
  }

  let timer: ReturnType<typeof setTimeout> | undefined;
  function press(point: Point, at: LngLat) {
    clearTimeout(timer);
    if (tool.value === 'building') addCorner(map, at);
    else if (tool.value === 'point') town.value?.takePoint(point, at.wrap());
    else if (tool.value === 'target') aim(point, at);
    else timer = setTimeout(() => void choose(point, at), DOUBLE_CLICK_MS);
  }

  const canvas = map.getCanvas();
  map.on('click', ({ point, lngLat }) => press(point, lngLat));
  map.on('zoomstart', () => clearTimeout(timer));
  canvas.ariaLabel = 'Map. Arrow keys move it, plus and minus zoom, and Enter chooses its middle.';
  canvas.addEventListener(
    'keydown',
    ({ key }) => key === 'Enter' && press(map.project(map.getCenter()), map.getCenter()),
  );
  effect(() => void (canvas.style.cursor = tool.value ? 'crosshair' : pointed.value ? 'pointer' : ''));
}
