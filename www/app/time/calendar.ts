/** Local days and clock times. Instants are milliseconds since 1970; zones are IANA names. */

import { Temporal } from 'temporal-polyfill';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const YEARS = { first: 1900, last: 2100 };
export const EARLIEST = Date.UTC(YEARS.first, 0, 1);
export const LATEST = Date.UTC(YEARS.last + 1, 0, 1) - 1;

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

/** The same clock time on another day of the same year, counted from 1. */
export function onDayOfYear(time: number, zone: string, day: number): number {
  const now = local(time, zone);
  return now.add({ days: day - now.dayOfYear }).epochMilliseconds;
}

/** The same clock time on the local day that holds another instant. */
export function onDayOf(time: number, zone: string, other: number): number {
  const { year, month, day } = local(other, zone);
  return local(time, zone).with({ year, month, day }).epochMilliseconds;
}

/** Reads ISO 8601. Without an offset it is the clock time in `zone`. */
export function parseInstant(text: string, zone: string): number {
  const { epochMilliseconds } = /T.*[Z+-]/i.test(text)
    ? Temporal.Instant.from(text)
    : Temporal.PlainDateTime.from(text).toZonedDateTime(zone);
  if (epochMilliseconds < EARLIEST || epochMilliseconds > LATEST) {
    throw new RangeError(`Choose a year from ${YEARS.first} to ${YEARS.last}.`);
  }
  return epochMilliseconds;
}

/** The zone's name in its proper spelling. Throws if there is no such zone. */
export const parseZone = (text: string) => local(0, text).timeZoneId;
