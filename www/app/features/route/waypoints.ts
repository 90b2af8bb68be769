/** The waypoints in a route's file. They belong to the route, and leave the open markers alone. */

import { computed, effect, signal } from '@preact/signals';
import { readPoints, sunStates } from 'shadecast';
import { MarkerLayer } from 'shadecast/maplibre';
import type { ShadedMap } from '../../kit/map/context';
import type { Pointed } from '../../kit/widgets/points';
import { resource } from '../../kit/work/resource';
import { shownBody } from '../../model/question/mode';
import { playing, time } from '../../model/question/time';
import { terrain } from '../../model/scene/surface';
import { highContrast } from '../../model/settings/preferences';
import { recording, tool } from '../../model/view/workspace';
import { routeFile, walk } from './route';

const WAYPOINT_COLOR = '#56b4e9';

/** Most routes have no waypoints. The reader then fails, which is nothing to report. */
const reading = resource((signal) => routeFile.value && readPoints(routeFile.value, { signal }));

export const waypoints = computed(() => (reading.value.pending ? undefined : reading.value.value));

const tracing = resource((signal) => {
  const table = waypoints.value;
  const ground = terrain.value;
  const date = new Date(time.value);
  return table && ground && !playing.value && sunStates(ground, table, date, { body: shownBody.value, signal });
});

/** The waypoints' sun states at the time on the clock, once they are known. */
export const waypointStates = computed(() => (tracing.value.pending ? undefined : tracing.value.value));

export const pointedWaypoint = signal<Pointed | null>(null);

export function followWaypoints({ map, shade }: ShadedMap): void {
  const layer = new MarkerLayer(shade, { id: 'waypoints', color: WAYPOINT_COLOR, shape: 'diamond', size: 14 });
  // They go on the map after the route's line, and so lie on top of it.
  const isRouteDrawn = computed(() => !!walk.value.value);
  effect(() => {
    const table = isRouteDrawn.value && waypoints.value;
    pointedWaypoint.value = null;
    if (!table) return void layer.remove();
    layer.setPoints(table).addTo(map);
    return effect(() => {
      const states = waypointStates.value;
      layer.setStates(states?.length === table.length ? states : null, new Date(time.peek()));
    });
  });
  effect(() => void layer.setHighContrast(highContrast.value));
  layer.on('hover', ({ index, ...where }) => {
    pointedWaypoint.value = index === null || tool.value || recording.value ? null : { index, ...where };
  });
}
