/** Local days and clock times. Instants are milliseconds since 1970; zones are IANA names. */

import { Temporal } from 'temporal-polyfill';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const YEARS = { first: 1900, last: 2100 };

export interface Span {
  from: number;
  to: number;
}

export const local = (time: number, zone: string) =>
  Temporal.Instant.fromEpochMilliseconds(Math.floor(time)).toZonedDateTimeISO(zone);

/** So many local days from a date. Where the clocks change, a day is not 24 hours long. */
export function daysFrom(date: Temporal.PlainDate, days: number, zone: string): Span {
  const midnight = (day: Temporal.PlainDate) => day.toZonedDateTime(zone).epochMilliseconds;
  return { from: midnight(date), to: midnight(date.add({ days })) };
}

export const dayAround = (time: number, zone: string) => daysFrom(local(time, zone).toPlainDate(), 1, zone);

/** The years that the app shows, by a zone's calendar. */
export const yearsIn = (zone: string): Span => ({
  from: new Temporal.PlainDate(YEARS.first, 1, 1).toZonedDateTime(zone).epochMilliseconds,
  to: new Temporal.PlainDate(YEARS.last + 1, 1, 1).toZonedDateTime(zone).epochMilliseconds,
});

/** The last move to another day, and the clock time that it was meant to keep. */
let lastMove: { time: number; zone: string; clock: Temporal.PlainTime } | undefined;

/**
 * The clock time at an instant; or the one that was meant, if the instant stands in for a time that the clocks skip.
 */
const meantClock = (time: number, zone: string) =>
  lastMove?.time === time && lastMove.zone === zone ? lastMove.clock : local(time, zone).toPlainTime();

/**
 * The same clock time on another date. 02:30 becomes 03:30 on a day that lacks it, and 02:30 again on the next move.
 */
export function onDate(time: number, zone: string, date: Temporal.PlainDate): number {
  const clock = meantClock(time, zone);
  lastMove = { time: date.toZonedDateTime({ timeZone: zone, plainTime: clock }).epochMilliseconds, zone, clock };
  return lastMove.time;
}

/** The same clock time on another day of the same year, counted from 1. */
export function onDayOfYear(time: number, zone: string, day: number): number {
  const date = local(time, zone).toPlainDate();
  return onDate(time, zone, date.add({ days: day - date.dayOfYear }));
}

/** The same clock time on the local day that holds another instant. */
export const onDayOf = (time: number, zone: string, other: number) =>
  onDate(time, zone, local(other, zone).toPlainDate());

const WRONG_YEAR = `Choose a year from ${YEARS.first} to ${YEARS.last}.`;
const isShown = ({ year }: { year: number }) => year >= YEARS.first && year <= YEARS.last;

/** Reads ISO 8601. Without an offset it is the clock time in `zone`. */
export function parseInstant(text: string, zone: string): number {
  const { epochMilliseconds } = /T.*[Z+-]/i.test(text)
    ? Temporal.Instant.from(text)
    : Temporal.PlainDateTime.from(text).toZonedDateTime(zone);
  if (![zone, 'UTC'].some((each) => isShown(local(epochMilliseconds, each)))) throw new RangeError(WRONG_YEAR);
  return epochMilliseconds;
}

/** What is wrong with the text of a date input, which is empty for a date that is unfinished or does not exist. */
export function dateProblem(text: string): string | undefined {
  if (!text) return 'There is no such date. Check the day, the month and the year.';
  return isShown({ year: parseInt(text) }) ? undefined : WRONG_YEAR;
}

/** What is wrong with a date and a clock time, such as `2026-03-29T02:30`, in a zone. */
export function momentProblem(text: string, zone: string): string | undefined {
  const wrongDate = dateProblem(text);
  if (wrongDate) return wrongDate;
  const moment = Temporal.PlainDateTime.from(text);
  if (moment.toZonedDateTime(zone).toPlainDateTime().equals(moment)) return undefined;
  return `The clocks go forward on this day, and skip ${moment.toPlainTime().toString({ smallestUnit: 'minute' })}.`;
}

/** The zone's name in its proper spelling. Throws if there is no such zone. */
export const parseZone = (text: string) => local(0, text).timeZoneId;
