/** The walk for the app's own time, and its lines on the map. */

import { computed, effect } from '@preact/signals';
import { Marker, type Map as MapLibreMap } from 'maplibre-gl';
import type { Answer, Query } from 'shadecast';
import { frame } from '../../kit/map/frame';
import type { Position } from '../../kit/map/position';
import { runsOfLight, showRuns } from '../../kit/map/runs';
import { showGeoJson } from '../../kit/map/style';
import { resource } from '../../kit/work/resource';
import { playing, time, zoneOf } from '../../model/question/time';
import { streetSource } from '../../model/scene/street-source';
import { askScene, shownSpec } from '../../model/scene/surface';
import { detour, prefer, walkEnd, walkStart } from './state';

export type Walk = Answer<Extract<Query, { ask: 'walk' }>>;

/** A ruler that is dragged asks again once it has rested so long. */
const REST_MS = 120;

const ends = computed(() => walkStart.value && walkEnd.value && ([walkStart.value, walkEnd.value] as const));
const lonLat = ({ lng, lat }: Position) => ({ lon: lng, lat });

/** While the time plays, the walk stays that of the moment at which it began to. */
const start = computed((): number => (playing.value ? time.peek() : time.value));

export const walk = resource((signal) => {
  if (!ends.value) return null;
  const [from, to] = ends.value;
  const [spec, streets, timeZone] = [shownSpec(), streetSource({ signal }), zoneOf(from)];
  const asked = {
    at: lonLat(from),
    target: lonLat(to),
    start: new Date(start.value),
    prefer: prefer.value,
    detour: detour.value,
  };
  const rest = new Promise((resolve) => setTimeout(resolve, REST_MS));
  return Promise.all([streets, rest]).then(([streets]): Promise<Walk> => {
    signal.throwIfAborted();
    return askScene(spec, { ask: 'walk', streets, ...asked, gpx: true }, { timeZone, signal });
  });
}, ends);

export function followWalk(map: MapLibreMap): void {
  const pathOf = ({ points }: Pick<Walk, 'points'>) => ({
    lng: points.map(({ lon }) => lon),
    lat: points.map(({ lat }) => lat),
  });
  const shortest = computed((): GeoJSON.Feature[] => {
    const coordinates = walk.value.value?.shortest.points.map(({ lon, lat }) => [lon, lat]);
    return coordinates ? [{ type: 'Feature', properties: {}, geometry: { type: 'LineString', coordinates } }] : [];
  });
  showGeoJson(map, 'shortest', shortest, [
    { type: 'line', paint: { 'line-color': '#fff', 'line-width': 4, 'line-opacity': 0.8 } },
    { type: 'line', paint: { 'line-color': '#1b2136', 'line-width': 2, 'line-dasharray': [2, 2] } },
  ]);
  const runs = computed(() => {
    const found = walk.value.value;
    return found
      ? runsOfLight(
          pathOf(found),
          found.points.map(({ in_sun }) => Number(in_sun ?? 2)),
        )
      : [];
  });
  showRuns(map, 'walk', runs);

  for (const [end, color, name] of [
    [walkStart, '#2f8a4a', 'Start'],
    [walkEnd, '#d23c2a', 'End'],
  ] as const) {
    const marker = new Marker({ color, draggable: true });
    marker.on('dragend', () => (end.value = { ...marker.getLngLat().wrap() }));
    effect(() => void (ends.value && end.value ? marker.setLngLat(end.value).addTo(map) : marker.remove()));
    marker.getElement().ariaLabel = `${name} of the walk`;
  }

  // The map shows each new walk whole, and then stays as the person leaves it.
  const answered = computed(() => walk.value.value && ends.value);
  effect(() => {
    const found = answered.value && walk.peek().value;
    if (found) frame(map, pathOf({ points: [...found.points, ...found.shortest.points] }), Math.max(map.getZoom(), 15));
  });
}
