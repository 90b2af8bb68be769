/** Buildings that the person draws. */

import { computed, effect, signal, type Signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { showGeoJson } from '../map/style';
import { panel, tool, type Position } from '../state/store';

const FIRST_HEIGHT = 15;

export const planned = signal<{ outline: GeoJSON.Position[]; height: Signal<number> }[]>([]);
/** Of the building that is being drawn. */
export const corners = signal<GeoJSON.Position[]>([]);

export const plannedFeatures = computed(() =>
  planned.value.map(({ outline, height }) =>
    feature({ type: 'Polygon', coordinates: [outline] }, { height: height.value }),
  ),
);

function feature(geometry: GeoJSON.Geometry, properties = {}): GeoJSON.Feature {
  return { type: 'Feature', geometry, properties };
}

export function addCorner({ lng, lat }: Position): void {
  corners.value = [...corners.value, [lng, lat]];
}

export function finishBuilding(): void {
  planned.value = [...planned.value, { outline: [...corners.value, corners.value[0]!], height: signal(FIRST_HEIGHT) }];
  [tool.value, panel.value] = [null, 'data'];
}

export function followPlanned(map: MapLibreMap): void {
  effect(() => {
    const drawing = tool.value === 'building';
    corners.value = [];
    map.doubleClickZoom[drawing ? 'disable' : 'enable']();
  });
  const outlines = computed(() => {
    const coordinates = corners.value;
    const draft = coordinates.length > 0 ? (['LineString', 'MultiPoint'] as const) : [];
    return [...plannedFeatures.value, ...draft.map((type) => feature({ type, coordinates }))];
  });
  showGeoJson(map, 'planned', outlines, [
    { type: 'fill', filter: ['has', 'height'], paint: { 'fill-color': '#e8402a', 'fill-opacity': 0.15 } },
    { type: 'line', paint: { 'line-color': '#e8402a', 'line-width': 2 } },
    {
      type: 'circle',
      filter: ['==', ['geometry-type'], 'Point'],
      paint: { 'circle-radius': 4, 'circle-color': '#fff', 'circle-stroke-color': '#e8402a', 'circle-stroke-width': 2 },
    },
  ]);
}
