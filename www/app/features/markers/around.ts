import type { Position } from '../../kit/map/position';
import { titleOf } from '../../kit/text/points';
import { points } from './state';

const MOST_MARKERS = 3000;
/** In degrees of latitude: 200 km, as far as a view reaches. */
const REACH = 1.8;

/** The markers that are nearest to an eye, with their names. */
export function markersAround(eye: Position): (Position & { name: string })[] {
  const table = points.peek()?.table;
  if (!table) return [];
  const across = Math.cos((eye.lat * Math.PI) / 180);
  const degrees = (index: number) => Math.hypot((table.lng[index]! - eye.lng) * across, table.lat[index]! - eye.lat);
  const near: number[] = [];
  for (let index = 0; index < table.length; index++) if (degrees(index) < REACH) near.push(index);
  const nearest = near.sort((a, b) => degrees(a) - degrees(b)).slice(0, MOST_MARKERS);
  return nearest.map((index) => ({ lng: table.lng[index]!, lat: table.lat[index]!, name: titleOf(table, index) }));
}
