/** The interface is in English with a 24-hour clock, whatever the browser's language. */

import type { Position } from '../map/position';
import { local, type Span } from './calendar';

export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);

export const clockText = (time: number, zone: string) =>
  local(time, zone).toPlainTime().toString({ smallestUnit: 'minute' });

export function dateText(time: number, zone: string, month: 'long' | 'short' = 'long'): string {
  const date = local(time, zone);
  return `${date.day} ${MONTHS[date.month - 1]!.slice(0, month === 'long' ? undefined : 3)} ${date.year}`;
}

/** The first and the last date of a span of whole days, or its only date. */
export const daysText = ({ from, to }: Span, zone: string) =>
  [...new Set([from, to - 1].map((time) => dateText(time, zone, 'short')))].join(' – ');

/** Such as UTC+2 or UTC−3:30. */
export const offsetText = (time: number, zone: string) =>
  `UTC${local(time, zone).offset.replace(/^(.)0/, '$1').replace(/:00$/, '').replace('+0', '').replace('-', '−')}`;

export const zoneText = (zone: string) => zone.replaceAll('_', ' ');

export function hoursText(hours: number): string {
  const minutes = Math.round(hours * 60);
  if (hours >= 100) return `${Math.round(hours).toLocaleString('en')} h`;
  return `${Math.floor(minutes / 60)} h ${String(minutes % 60).padStart(2, '0')} min`;
}

export const countText = (count: number) => count.toLocaleString('en');

export const distanceText = (metres: number) =>
  metres < 999.5 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`;

export const COMPASS = ['N', 'NE', 'E', 'SE', 'S', 'SW', 'W', 'NW'];

export const phaseText = (phase: string, litShare: number) => `${phase}, ${Math.round(100 * litShare)}% lit`;

export const positionText = ({ lat, lng }: Position) =>
  `${Math.abs(lat).toFixed(5)}° ${lat < 0 ? 'S' : 'N'}, ${Math.abs(lng).toFixed(5)}° ${lng < 0 ? 'W' : 'E'}`;
