/** A way that is drawn in runs of sun and shade. */

import type { ReadonlySignal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { showGeoJson } from './style';

/** The colours of shade, sun and unknown ground. They differ in lightness, and unknown is dashed too. */
const COLORS = ['#2c3a80', '#ffc233', '#8a8fa3'];

/** A line for each run of one of those states. No line leads to the points that are `breaks`. */
export function runsOfLight(
  { lng, lat, breaks = [] }: Record<'lng' | 'lat', ArrayLike<number>> & { breaks?: Iterable<number> },
  states: Uint8Array | number[],
): GeoJSON.Feature[] {
  const runs: GeoJSON.Feature<GeoJSON.LineString>[] = [];
  const starts = new Set(breaks);
  states.forEach((state, index) => {
    const point = [lng[index]!, lat[index]!];
    if (!starts.has(index)) runs.at(-1)?.geometry.coordinates.push(point);
    if (!starts.has(index) && state === states[index - 1]) return;
    runs.push({
      type: 'Feature',
      properties: { color: COLORS[state], known: state < 2 },
      geometry: { type: 'LineString', coordinates: [point] },
    });
  });
  return runs;
}

export function showRuns(map: MapLibreMap, source: string, runs: ReadonlySignal<GeoJSON.Feature[]>): void {
  const line = { type: 'line', layout: { 'line-join': 'round', 'line-cap': 'round' } } as const;
  const color = { 'line-color': ['get', 'color'] as ['get', string], 'line-width': 4 };
  showGeoJson(map, source, runs, [
    { ...line, paint: { 'line-color': '#fff', 'line-width': 7 } },
    { ...line, filter: ['get', 'known'], paint: color },
    { ...line, filter: ['!', ['get', 'known']], paint: { ...color, 'line-dasharray': [0.1, 2] } },
  ]);
}
