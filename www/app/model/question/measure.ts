/** What the map shows when it is not the shade of one moment. */

import { computed } from '@preact/signals';
import type { RasterOptions, RasterTime } from 'shadecast';
import { local } from '../../kit/text/calendar';
import { daysText, hoursText } from '../../kit/text/format';
import { weather } from '../scene/weather';
import { day, hoursSpan } from './clock';
import { above, beneath, between, mode, type Mode } from './mode';
import { zone } from './time';

export type Measure = Exclude<Mode, 'shade'>;
export type Question = (RasterTime | { measure: 'sky' }) & RasterOptions;

interface Description {
  /** In the menu of modes. */
  name: string;
  title: string;
  /** One value under the pointer. */
  text: (value: number) => string;
  /** One value beside the colours. */
  label: (value: number) => string;
}

const number = (value: number, maximumFractionDigits: number) => value.toLocaleString('en', { maximumFractionDigits });
const energy = (value: number) => number(value, value < 10 ? 2 : value < 100 ? 1 : 0);
const percent = (share: number) => `${Math.round(100 * share)}%`;
const twoDigits = (value: number) => String(Math.floor(value)).padStart(2, '0');
const clock = (minutes: number) => `${twoDigits(Math.round(minutes) / 60)}:${twoDigits(Math.round(minutes) % 60)}`;

export const MEASURES: Record<Measure, Description> = {
  hours: {
    name: 'Hours',
    title: 'Direct sun',
    text: hoursText,
    label: (hours) => `${number(hours, hours < 40 ? 1 : 0)} h`,
  },
  energy: { name: 'Energy', title: 'kWh/m² on the slope', text: (sum) => `${energy(sum)} kWh/m²`, label: energy },
  sky: { name: 'Sky view', title: 'Sky view of level ground', text: percent, label: percent },
  first: { name: 'First light', title: 'First direct sun', text: clock, label: clock },
  last: { name: 'Last light', title: 'Last direct sun', text: clock, label: clock },
};

export const measure = computed(() => (mode.value === 'shade' ? null : mode.value));

/** Whether the measure is added up over the chosen period. */
export const isSum = computed(() => measure.value === 'hours' || measure.value === 'energy');

/** The request to `sunRaster`, but for its cells. The map and the export both ask it. */
export const question = computed((): Question | null => {
  if (!measure.value) return null;
  const height: RasterOptions = { above: above.value, heightFrom: beneath.value ? 'ground' : 'surface' };
  if (measure.value === 'sky') return { ...height, measure: 'sky' };
  const common = { ...height, timeZone: zone.value };
  if (!isSum.value) return { measure: 'light', date: new Date((day.value.from + day.value.to) / 2), ...common };
  const { from, to } = hoursSpan.value;
  const sum = { from: new Date(from), to: new Date(to), between: between.value ?? undefined, ...common };
  return measure.value === 'hours'
    ? { measure: 'hours', ...sum }
    : { measure: 'energy', weather: weather.value?.weather, ...sum };
});

/** The question as part of a file's name, such as `hours-2026-12-21-0900-1700`. */
export const questionName = computed(() => {
  const { from, to } = isSum.value ? hoursSpan.value : day.value;
  const days = new Set([from, to - 1].map((end) => local(end, zone.value).toPlainDate().toString()));
  const conditions = [
    isSum.value && between.value?.replaceAll(':', ''),
    above.value > 0 && `${above.value}m`,
    beneath.value && 'ground',
    measure.value === 'energy' && weather.value && 'weather',
  ];
  return [mode.value, ...(measure.value === 'sky' ? [] : days), ...conditions].filter(Boolean).join('-');
});

/** The lines that say what is shown: the measure, and then its days and conditions. */
export const caption = computed((): [title: string, conditions: string] => {
  const conditions = [
    measure.value !== 'sky' && daysText(isSum.value ? hoursSpan.value : day.value, zone.value),
    isSum.value && between.value?.replace('-', '–'),
    above.value > 0 && `${above.value} m up`,
    beneath.value && 'under roofs and crowns',
    measure.value === 'energy' && (weather.value ? 'real weather' : 'clear sky'),
  ];
  return [MEASURES[measure.value ?? 'hours'].title, conditions.filter(Boolean).join(', ')];
});
