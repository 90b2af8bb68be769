/** The markers' sun over the day, the month or the year that is shown. */

import { computed, signal } from '@preact/signals';
import { sunHours } from 'shadecast';
import { daysFrom, HOUR, local } from '../../kit/text/calendar';
import { resource } from '../../kit/work/resource';
import { date } from '../../model/question/clock';
import { playing, zone } from '../../model/question/time';
import { surface } from '../../model/scene/surface';
import { footing, heights, MAX_TILES } from './answer';
import { hoursMeasure, hoursPeriod, points } from './state';

/** The most markers for each period. More would take minutes. */
export const MAX_ROWS = { day: 100_000, month: 20_000, year: 10_000 };

/** The period must stand still for so many milliseconds before counting begins. */
const REST = 300;

const span = computed(() => {
  const shown = date.value;
  const period = hoursPeriod.value;
  if (period === 'month') return daysFrom(shown.with({ day: 1 }), shown.daysInMonth, zone.value);
  if (period === 'year') return daysFrom(shown.with({ month: 1, day: 1 }), shown.daysInYear, zone.value);
  return daysFrom(shown, 1, zone.value);
});
/** As plain numbers, the ends stay equal on another day of the same month, so that day is no new question. */
const [from, to] = [computed(() => span.value.from), computed(() => span.value.to)];

export const isTooMany = computed(
  () => !!hoursPeriod.value && (points.value?.table.length ?? 0) > MAX_ROWS[hoursPeriod.value],
);

/** The share of the markers that has been counted. */
export const hoursProgress = signal(0);

export const counting = resource((signal) => {
  if (!hoursPeriod.value || isTooMany.value || playing.value) return null;
  const { value: known, pending } = footing.value;
  if (!known || pending || surface.value.pending || known.table !== points.value?.table) return null;
  const { table, ground, zoom } = known;
  const height = heights.value;
  const timeZone = zone.value;
  const asked = { table, timeZone, span: { from: from.value, to: to.value }, isDay: hoursPeriod.value === 'day' };
  const period = { from: new Date(asked.span.from), to: new Date(asked.span.to) };
  const options = {
    zoom,
    height,
    maxTiles: MAX_TILES,
    signal,
    onProgress: (share: number) => (hoursProgress.value = share),
  };
  hoursProgress.value = 0;
  return new Promise((rested) => setTimeout(rested, REST))
    .then(() => sunHours(ground, table, period, options))
    .then((found) => ({ ...asked, found }));
});

/** Nothing while the hours are not those of the markers and the period that are shown. */
export const counted = computed(() => (counting.value.pending ? undefined : counting.value.value));

/** What colours the markers instead of a column. Times are hours on the clock. */
export const hoursScale = computed(() => {
  if (!counted.value) return undefined;
  const { found, isDay, span, timeZone, table } = counted.value;
  const measure = isDay ? hoursMeasure.value : 'hours';
  // The clocks change at night, so the offset at noon is that of all sunlit times.
  const ahead = local(span.from + 12 * HOUR, timeZone).offsetNanoseconds / 1e6;
  const onClock = (time: number) => ((((time + ahead) / HOUR) % 24) + 24) % 24;
  return { table, measure, numbers: measure === 'hours' ? found.hours : found[measure].map(onClock) };
});
