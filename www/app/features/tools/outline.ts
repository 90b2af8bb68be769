/** The outline that is being drawn, corner by corner. */

import { computed, effect, signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { isFinger } from '../../kit/map/pointer';
import { wrapped, type Corner, type Position } from '../../kit/map/position';
import { showGeoJson } from '../../kit/map/style';
import { STEPS_PER_DEGREE } from '../../model/scene/planned';
import { tool } from '../../model/view/workspace';

const COLOR = '#e8402a';

export const corners = signal<Corner[]>([]);
// Corners end with the tool that they were set with.
tool.subscribe(() => (corners.value = []));

const isDrawing = computed(() => tool.value?.gesture === 'outline');

/** Takes a click on the map. On the first corner it closes the outline, and on the last it does nothing. */
export function addCorner(map: MapLibreMap, { lng, lat }: Position): void {
  const isOn = (corner: Corner | undefined, pixels: number) =>
    corner && map.project(corner).dist(map.project([lng, lat])) <= pixels;
  if (corners.value.length >= 3 && isOn(corners.value[0], isFinger() ? 16 : 7)) return closeOutline();
  if (!isOn(corners.value.at(-1), 2)) corners.value = [...corners.value, [lng, lat]];
}

export function undoCorner(): void {
  corners.value = corners.value.slice(0, -1);
}

/** Hands the corners to the tool. */
export function closeOutline(): void {
  const rounded = (degrees: number) => Math.round(degrees * STEPS_PER_DEGREE) / STEPS_PER_DEGREE;
  if (tool.value?.gesture !== 'outline') return;
  tool.value.take(corners.value.map(([lng, lat]) => [rounded(wrapped(lng)), rounded(lat)]));
}

function onKey(event: KeyboardEvent): void {
  const undoes =
    event.key === 'Backspace' || event.key === 'Delete' || (event.key === 'z' && (event.ctrlKey || event.metaKey));
  if (isDrawing.value && undoes && !(event.target as Element).matches('input, textarea')) undoCorner();
}

const features = computed((): GeoJSON.Feature[] => {
  const coordinates = corners.value;
  const feature = (geometry: GeoJSON.Geometry, properties = {}) => ({ type: 'Feature' as const, geometry, properties });
  const closes = (index: number) => index === 0 && coordinates.length >= 3;
  const points = coordinates.map((at, index) =>
    feature({ type: 'Point', coordinates: at }, { radius: closes(index) ? 7 : 4 }),
  );
  return coordinates.length > 1 ? [feature({ type: 'LineString', coordinates }), ...points] : points;
});

export function followOutline(map: MapLibreMap): void {
  effect(() => void map.doubleClickZoom[tool.value ? 'disable' : 'enable']());
  addEventListener('keydown', onKey);
  showGeoJson(map, 'outline', features, [
    { type: 'line', paint: { 'line-color': COLOR, 'line-width': 2 } },
    {
      type: 'circle',
      filter: ['has', 'radius'],
      paint: {
        'circle-radius': ['get', 'radius'],
        'circle-color': '#fff',
        'circle-stroke-color': COLOR,
        'circle-stroke-width': 2,
      },
    },
  ]);
}
