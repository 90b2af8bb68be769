import { effect } from '@preact/signals';
import type { LngLat, Map as MapLibreMap, Point } from 'maplibre-gl';
import type { MarkerLayer } from 'shadecast/maplibre';
import { pointed, points, showMarker } from '../features/markers/state';
import { results } from '../features/results/state';
import { addCorner } from '../features/tools/outline';
import { town } from '../features/town/lazy';
import { reveal, seenMiddle } from '../kit/map/frame';
import { clickTolerance } from '../kit/map/pointer';
import { nextTask } from '../kit/work/tasks';
import { isOnPin, setPin } from '../model/question/pin';
import { panel, tool } from '../model/view/workspace';

/** A click waits this long, since it may be the first half of a double click that zooms. */
const DOUBLE_CLICK_MS = 220;

/** A tool takes only the first of two clicks in one place that come within this time. */
const REPEAT_MS = 500;

/** A click on the map, or Enter for its middle, goes to the tool in hand, to a marker, to a table's row, or else to the pin. */
export function followClicks(map: MapLibreMap, markers: MarkerLayer): void {
  async function choose(point: Point, at: LngLat) {
    const index = points.value ? await markers.pick(point.x, point.y, clickTolerance()) : null;
    const { lng, lat } = at.wrap();
    if (isOnPin(map, point)) panel.value = 'place';
    else if (index !== null) showMarker(index);
    else if (results.value?.pickRow(map, point)) return;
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
    if (tool.value?.gesture === 'outline') addCorner(map, at);
    else if (tool.value?.gesture === 'click') tool.value.take(at.wrap(), point);
    else timer = setTimeout(() => void choose(point, at), DOUBLE_CLICK_MS);
  }

  const canvas = map.getCanvas();
  /** The last click that a tool took. It may have put that tool down. */
  let taken: { point: Point; time: number } | undefined;
  map.on('click', ({ point, lngLat, originalEvent: { timeStamp: time } }) => {
    if (taken && time - taken.time < REPEAT_MS && point.dist(taken.point) <= 2 * clickTolerance()) return;
    taken = tool.value?.gesture === 'click' ? { point, time } : undefined;
    press(point, lngLat);
  });
  map.on('zoomstart', () => clearTimeout(timer));
  canvas.ariaLabel = 'Map. Arrow keys move it, plus and minus zoom, and Enter chooses its middle.';
  canvas.addEventListener(
    'keydown',
    ({ key }) => key === 'Enter' && press(map.project(seenMiddle(map)), seenMiddle(map)),
  );
  effect(() => void (canvas.style.cursor = tool.value ? 'crosshair' : pointed.value ? 'pointer' : ''));
}
