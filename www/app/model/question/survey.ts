/** The answers for the pinned place. Its days are its own, wherever the map is looking. */

import { computed, signal } from '@preact/signals';
import { surveyPlace, type Body, type Place, type SightOptions } from 'shadecast';
import { Temporal } from 'temporal-polyfill';
import { dependOn } from '../../kit/state/depend-on';
import { daysFrom, local } from '../../kit/text/calendar';
import { resource } from '../../kit/work/resource';
import { recoveries } from '../scene/source';
import { terrain } from '../scene/surface';
import { day } from './clock';
import { shownBody } from './mode';
import { pin, pinHeight, pinInView, site, viewpoint, type Pin } from './pin';
import { time, zoneOf } from './time';

/** Counts requests to survey the place again, after a failure. */
const surveyAttempt = signal(0);

/** The options that say how a pin stands: upright, or on top of what is there. */
export const stanceOf = ({ facing, onTop }: Pin): SightOptions => ({
  facing,
  heightFrom: onTop ? 'surface' : 'auto',
});

/**
 * The pin's skyline. It is surveyed whether or not the panel is open, since the sun's lines and the day's ruler show it
 * too.
 */
export const survey = resource((signal) => {
  const at = pin.value;
  const ground = terrain.value;
  const height = pinHeight.value;
  dependOn(surveyAttempt);
  return (
    at &&
    ground &&
    surveyPlace(ground, at, { ...stanceOf(at), height, signal }).then((place) => ({ place, at, height }))
  );
});

recoveries.subscribe(() => survey.peek().error !== undefined && surveyAttempt.value++);

/** A surveyed place with its position and its height above the ground. */
export type Survey = NonNullable<typeof survey.value.value>;

const moonlit = new WeakMap<Place, Place>();

/** A surveyed place as it answers for the sun or the moon. */
export function litBy(place: Place, body: Body): Place {
  if (body === 'sun') return place;
  if (!moonlit.has(place)) moonlit.set(place, place.litBy(body));
  return moonlit.get(place)!;
}

/** The day's direct sun or moon at the pin, while the clock is the pin's and its skyline is known. */
export const directSun = computed(() => {
  const { value, pending } = survey.value;
  if (!value || pending || !pinInView.value) return undefined;
  return litBy(value.place, shownBody.value).intervals(new Date(day.value.from), new Date(day.value.to));
});

export const placeZone = computed(() => zoneOf(viewpoint.value ?? pin.value ?? site.value));
const isoDate = computed(() => local(time.value, placeZone.value).toPlainDate().toString());
export const placeDate = computed(() => Temporal.PlainDate.from(isoDate.value));
export const placeYear = computed(() => placeDate.value.year);

export const placeDay = computed(() => {
  const { from, to } = daysFrom(placeDate.value, 1, placeZone.value);
  return [new Date(from), new Date(to)] as [Date, Date];
});

function midnightsFrom(first: Temporal.PlainDate): Date[] {
  const midnight = (days: number) => new Date(first.add({ days }).toZonedDateTime(placeZone.value).epochMilliseconds);
  return Array.from({ length: first.until(first.add({ years: 1 })).days + 1 }, (_, days) => midnight(days));
}

/** Every local midnight of the year, and the one that ends it. */
export const midnights = computed(() => midnightsFrom(new Temporal.PlainDate(placeYear.value, 1, 1)));
/** The same for the year that begins with the day shown. */
export const comingYear = () => midnightsFrom(placeDate.value);

export const totalHours = (spans: { start: Date; end: Date }[]) =>
  spans.reduce((sum, { start, end }) => sum + (end.getTime() - start.getTime()) / 3_600_000, 0);
