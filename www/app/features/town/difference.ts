/** Where a proposal takes sun and where it gives some: the same question, put to the surface before and after it. */

import { effect, signal } from '@preact/signals';
import { MercatorCoordinate, type ImageSource, type Map as MapLibreMap } from 'maplibre-gl';
import { sunRaster, type RasterArea } from 'shadecast';
import type { ShadedMap } from '../../kit/map/context';
import { cellsBetween } from '../../kit/map/grid';
import { onEachStyle } from '../../kit/map/style';
import { dependOn } from '../../kit/state/depend-on';
import { notify, withdraw } from '../../kit/work/notices';
import { frugalZoom } from '../../model/question/frugal';
import { measure, MEASURES, question } from '../../model/question/measure';
import { time } from '../../model/question/time';
import { showing } from '../../model/scene/proposal';
import { surface } from '../../model/scene/surface';
import { view } from '../../model/view/view';
import { recording } from '../../model/view/workspace';
import { differenceKey, GAINED, LOST, sides } from './Comparison';

const ID = 'shadecast-difference';

/** The work begins this long after the last change, so that dragging the time starts none. */
const SETTLE_MS = 150;

/** Cells along the longer side, for one moment and for a period. */
const CELLS = { moment: 1024, period: 384 };

type Corners = [[number, number], [number, number], [number, number], [number, number]];

/** The area in view. Of a tilted view, only what lies around its middle. */
function areaOf(map: MapLibreMap, cells: number): RasterArea {
  const { clientWidth, clientHeight } = map.getContainer();
  const reach = (0.75 * Math.max(clientWidth, clientHeight)) / (512 * 2 ** map.getZoom());
  const bounds = map.getBounds();
  const middle = MercatorCoordinate.fromLngLat(map.getCenter());
  const [first, last] = [bounds.getNorthWest(), bounds.getSouthEast()].map((at) => MercatorCoordinate.fromLngLat(at));
  const [left, top] = [Math.max(first!.x, middle.x - reach), Math.max(first!.y, middle.y - reach, 0)];
  const [right, bottom] = [Math.min(last!.x, middle.x + reach), Math.min(last!.y, middle.y + reach, 1)];
  return cellsBetween([left, top, right, bottom], cells / Math.max(right - left, bottom - top));
}

/** Positive where there is less sun afterwards. For first and last light, that is also where none is left. */
function lossOf(before: number, after: number): number {
  if (measure.peek() === 'first')
    return isNaN(before) === isNaN(after) ? after - before : isNaN(after) ? Infinity : -Infinity;
  if (measure.peek() === 'last' && isNaN(before) !== isNaN(after)) return isNaN(after) ? Infinity : -Infinity;
  return before - after;
}

function paint(losses: Float32Array, most: number, { width, height }: RasterArea): string {
  const image = new ImageData(width, height);
  const [lost, gained] = [LOST, GAINED].map((color) => color.match(/\w\w/g)!.map((pair) => parseInt(pair, 16)));
  losses.forEach((loss, cell) => {
    if (loss)
      image.data.set([...(loss > 0 ? lost! : gained!), 220 * Math.min(Math.abs(loss) / most, 1) ** 0.6], 4 * cell);
  });
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  canvas.getContext('2d')!.putImageData(image, 0, 0);
  return canvas.toDataURL();
}

export function followDifference({ map, shade }: ShadedMap): void {
  const picture = signal<{ url: string; coordinates: Corners } | null>(null);

  effect(() => {
    picture.value = differenceKey.value = null;
    withdraw('difference');
    // A film has times of its own.
    if (showing.value !== 'difference' || (recording.value && !measure.value)) return;
    const { before, after } = sides.value ?? {};
    const asked = question.value;
    dependOn(view);
    if (!before || !after || surface.value.pending) return;
    const request = asked ?? { date: new Date(time.value) };
    const cancel = new AbortController();

    async function compare() {
      const area = areaOf(map, asked ? CELLS.period : CELLS.moment);
      const { zoom } = frugalZoom(after!, area);
      const rasters = [before!, after!].map((terrain) => sunRaster(terrain, { ...area, ...request, zoom }, cancel));
      const [was, is] = (await Promise.all(rasters)).map(({ bands, values }) =>
        measure.peek() === 'last' ? bands[1]!.values : values,
      );
      cancel.signal.throwIfAborted();
      const losses = was!.map((value, cell) => lossOf(value, is![cell]!));
      const most = losses.reduce((most, loss) => (isFinite(loss) ? Math.max(most, Math.abs(loss)) : most), 0);
      const [west, south, east, north] = area.bounds;
      const coordinates: Corners = [
        [west, north],
        [east, north],
        [east, south],
        [west, south],
      ];
      picture.value = { url: paint(losses, most || 1, area), coordinates };
      const kind = measure.peek();
      differenceKey.value = !kind
        ? ''
        : kind === 'first' || kind === 'last'
          ? `${Math.round(most)} min`
          : MEASURES[kind].text(most);
    }
    const failed = (cause: unknown) =>
      cancel.signal.aborted || notify('difference', 'The difference could not be worked out.', { cause });
    const timer = setTimeout(() => void compare().catch(failed), SETTLE_MS);
    return () => (clearTimeout(timer), cancel.abort());
  });

  onEachStyle(map, () => {
    const shown = picture.value;
    const source = map.getSource<ImageSource>(ID);
    if (source) map.removeLayer(ID).removeSource(ID);
    if (!shown) return;
    const layers = map.getLayersOrder();
    const above = layers.slice(layers.indexOf(shade.id) + 1).find((id) => map.getLayer(id)?.type !== 'raster');
    map.addSource(ID, { type: 'image', ...shown });
    map.addLayer({ id: ID, type: 'raster', source: ID, paint: { 'raster-fade-duration': 0 } }, above);
  });
}
