/** What follows from the chosen time and place. Values that change once a day are not recomputed by the minute. */

import { computed } from '@preact/signals';
import { moonPosition, moonSpans, seasons, sunPosition, sunTimes } from 'shadecast';
import { Temporal } from 'temporal-polyfill';
import type { Position } from '../../kit/map/position';
import { daysFrom, HOUR, local, MINUTE, type Span } from '../../kit/text/calendar';
import { period, rangeDays, shownBody } from './mode';
import { site } from './pin';
import { setTime, time, zone } from './time';

export const SEASONS = {
  marchEquinox: 'March equinox',
  juneSolstice: 'June solstice',
  septemberEquinox: 'September equinox',
  decemberSolstice: 'December solstice',
};
export type Season = keyof typeof SEASONS;

/** Summits catch the sun about this long before it rises over the plain. */
const SUMMIT_LEAD = 15 * MINUTE;

export const now = computed(() => local(time.value, zone.value));
export const isoDate = computed(() => now.value.toPlainDate().toString());
export const date = computed(() => Temporal.PlainDate.from(isoDate.value));
export const year = computed(() => date.value.year);
export const day = computed(() => daysFrom(date.value, 1, zone.value));

const sun = computed(() => sunPosition(new Date(time.value), site.value));
/** Where the sun or the moon stands, whichever casts the shadows. */
export const positionAt = (instant: Date) =>
  (shownBody.value === 'sun' ? sunPosition : moonPosition)(instant, site.value);
export const shining = computed(() => positionAt(new Date(time.value)));
export const sunOfDay = computed(() => sunTimes(new Date(day.value.from), new Date(day.value.to), site.value));

/** The time that the app opened with, if it was the app's own choice. */
let firstTime: number | undefined;

/** Night, or a sun on the horizon, would make a dark first picture. */
export function chooseFirstTime(): void {
  const { sunset } = sunOfDay.value;
  if (sun.value.altitude < 3 && sunset) setTime(sunset.getTime() - 75 * MINUTE);
  firstTime = time.value;
}

/** For when the app has moved the view, and nobody has chosen a time yet. */
export function reviseFirstTime(): void {
  if (time.value === firstTime) chooseFirstTime();
}

export const seasonsOfYear = computed(() => {
  const instants = seasons(year.value);
  return (Object.keys(SEASONS) as Season[]).map((id) => ({ id, name: SEASONS[id], time: instants[id].getTime() }));
});

/** From first to last light, or the whole day where the sun does not rise and then set in it. */
export function lightOf({ from, to }: Span, where: Position): Span {
  const { sunrise, sunset } = sunTimes(new Date(from), new Date(to), where);
  if (!sunrise || !sunset || sunset < sunrise) return { from, to: to - MINUTE };
  return {
    from: Math.max(sunrise.getTime() - SUMMIT_LEAD, from),
    to: Math.min(sunset.getTime() + SUMMIT_LEAD, to - MINUTE),
  };
}

/** The moon's visits, from rising to setting, that reach into a day or follow it. */
export function moonVisits({ from, to }: Span, where: Position): Span[] {
  const spans = moonSpans(new Date(from - 24 * HOUR), new Date(to + 24 * HOUR), where);
  return spans.map(({ start, end }) => ({ from: +start - SUMMIT_LEAD, to: +end + SUMMIT_LEAD }));
}

const daylight = computed(() => lightOf(day.value, site.value));
const visits = computed(() => moonVisits(day.value, site.value));

/** The day's sunlight, or the moon's present or next visit. */
export const light = computed(() =>
  shownBody.value === 'sun' ? daylight.value : (visits.value.find(({ to }) => to >= time.value) ?? day.value),
);

/** The days whose hours of sun are added up. */
export const hoursSpan = computed(() => {
  const chosen = date.value;
  const [first, days] = {
    day: [chosen, 1] as const,
    week: [chosen.subtract({ days: chosen.dayOfWeek - 1 }), 7] as const,
    month: [chosen.with({ day: 1 }), chosen.daysInMonth] as const,
    year: [chosen.with({ month: 1, day: 1 }), chosen.daysInYear] as const,
    range: [chosen, rangeDays.value] as const,
  }[period.value];
  return daysFrom(first, days, zone.value);
});
