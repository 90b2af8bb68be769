/** Puts the pieces of a measure on the map, as the tiles of a raster source. */

import { computed, effect, signal } from '@preact/signals';
import { addProtocol } from 'maplibre-gl';
import type { ShadedMap } from '../../kit/map/context';
import { PIECE_SIDE } from '../../kit/map/grid';
import { onEachStyle } from '../../kit/map/style';
import { dependOn } from '../../kit/state/depend-on';
import { notify, withdraw } from '../../kit/work/notices';
import { measure, question } from '../../model/question/measure';
import { recoveries } from '../../model/scene/source';
import { terrain } from '../../model/scene/surface';
import { recording } from '../../model/view/workspace';
import { paint, paletteOf, rangeOf, type Range } from './colours';
import { Pieces, type Tile } from './pieces';
import { measureOpacity, NOTHING, refinedOnce, shown, sketching } from './shown';
import { sunnyAt } from './sunny-at';

const ID = 'shadecast-measure';

/** Pieces begin this long after the last change, so that dragging through the year starts none. */
const SETTLE_MS = 150;

export function addMeasureLayer({ map, shade }: ShadedMap): void {
  const attempt = signal(0);
  let hasFailed = false;
  const pieces = signal<Pieces | undefined>(undefined);
  const range = signal<Range | undefined>(undefined);
  const refresh = (tiles?: Tile[]) => map.getSource(ID) && map.refreshTiles(ID, tiles);

  function tell() {
    const current = pieces.peek();
    if (!current) return;
    const { inView } = current;
    const made = inView.filter((piece) => piece !== undefined);
    // The colours are set by the first piece, and then once for each view, so that they do not flicker.
    const found = (made.length === inView.length || !range.peek()) && rangeOf(measure.peek()!, made);
    const [least, most] = range.peek() ?? [Infinity, -Infinity];
    if (found && (found[0] < least || found[1] > most))
      range.value = [Math.min(found[0], least), Math.max(found[1], most)];
    const done = made.filter(({ final }) => final).length / (inView.length || Infinity);
    if (done === 1) refinedOnce.value = true;
    // The pieces' warnings differ only in their numbers, so the longest list stands for all. That is the list of a
    // piece at the edge of the data, which also has the warnings common to all pieces, such as those about the weather.
    const warnings = made.map((piece) => piece.warnings).sort((a, b) => b.length - a.length)[0] ?? [];
    const assumed = made.map((piece) => piece.assumptions ?? []);
    const assumptions = assumed.find((own) => own.some(({ code }) => code === 'guessed-heights')) ?? assumed[0];
    shown.value = { range: range.peek(), done, warnings, assumptions, valueAt: (at) => current.valueAt(at) };
  }

  effect(() => {
    const ground = terrain.value;
    const asked = question.value;
    const band = Number(measure.value === 'last');
    dependOn(attempt);
    shown.value = NOTHING;
    refinedOnce.value = false;
    range.value = undefined;
    pieces.value = undefined;
    hasFailed = false;
    withdraw('measure');
    if (!ground || !asked) return;
    const made = new Pieces(ground, asked, band, {
      made: (tile, { final }) => (tell(), final && refresh([tile])),
      failed(cause) {
        hasFailed = true;
        const action = { label: 'Try again', run: () => attempt.value++ };
        notify('measure', 'Part of this map could not be worked out, and is hatched.', { cause, action });
      },
    });
    const timer = setTimeout(() => (pieces.value = made), SETTLE_MS);
    return () => (clearTimeout(timer), made.stop());
  });

  // It heals when the shade does.
  const heal = () => void (hasFailed && attempt.value++);
  recoveries.subscribe(heal);
  addEventListener('online', heal);

  const brightness = computed(() => {
    const [least, most] = range.value ?? [0, 1];
    const limit = sunnyAt.value;
    if (limit !== null && measure.value === 'first') return (minutes: number) => Number(minutes <= limit);
    if (limit !== null && measure.value === 'last') return (minutes: number) => Number(minutes >= limit);
    // More sun is always lighter, and an early first light is more sun.
    const [dark, light] = measure.value === 'first' ? [most, least] : [least, most];
    return (value: number) => (value - dark) / (light - dark);
  });
  brightness.subscribe(() => refresh());

  let palette: Uint32Array | undefined;
  addProtocol(ID, async ({ url }, { signal }) => {
    const [z = 0, x = 0, y = 0] = url.split('/').slice(2).map(Number);
    const current = pieces.peek();
    const tile = { z, x, y };
    if (!current) return { data: new ArrayBuffer(0) };
    signal.addEventListener('abort', () => current.drop(tile));
    const piece = await current.want(tile);
    setTimeout(tell);
    palette ??= paletteOf(shade.hoursScale.colors);
    return { data: await createImageBitmap(paint(piece, brightness.peek(), palette)) };
  });

  onEachStyle(map, () => {
    if (map.getLayer(ID)) map.removeLayer(ID).removeSource(ID);
    if (!pieces.value) return;
    const maxzoom = terrain.peek()!.info.maxZoom;
    const layers = map.getLayersOrder();
    map.addSource(ID, { type: 'raster', tiles: [`${ID}://{z}/{x}/{y}`], tileSize: PIECE_SIDE, maxzoom });
    map.addLayer(
      { id: ID, type: 'raster', source: ID, paint: { 'raster-fade-duration': 0 } },
      layers[layers.indexOf(shade.id) + 1],
    );
  });
  onEachStyle(map, () => {
    const opacity = sketching.value ? 0 : measureOpacity.value;
    if (pieces.value && map.getLayer(ID)) map.setPaintProperty(ID, 'raster-opacity', opacity);
  });

  // Asking for all tiles again tells which are in view, and recolours those that the map had put aside.
  map.on('moveend', () => {
    if (recording.peek()) return;
    pieces.peek()?.forgetView();
    refresh();
  });
}
