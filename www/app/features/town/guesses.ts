/** The buildings around the pin whose heights are guessed, and the real heights that the person gives them. */

import { computed, signal } from '@preact/signals';
import { placeGuesses, type GuessedBuilding } from 'shadecast';
import type { Position } from '../../kit/map/position';
import { resource } from '../../kit/work/resource';
import { shownBody } from '../../model/question/mode';
import { placeView } from '../../model/question/pin';
import { midnights, placeDay, survey } from '../../model/question/survey';
import { addThing, changeThing, isRealHeight, pointOf, things } from '../../model/scene/things';
import { panel } from '../../model/view/workspace';

/** The most guessed buildings that are marked and listed. */
const LISTED = 5;
/** In hours a day. A narrower range is not worth a line in the panel. */
const NARROWEST = 2 / 60;

const found = resource((signal) => {
  const { value, pending } = survey.value;
  const isAsked = panel.value === 'place' && shownBody.value === 'sun' && placeView.value !== 'export';
  if (!isAsked || !value?.place.assumptions.some(({ code }) => code === 'guessed-heights')) return null;
  // The answer before stays on show while the place is surveyed again.
  if (pending) return new Promise<never>(() => {});
  const isDay = placeView.value === 'day';
  const [from, to] = isDay ? placeDay.value : [midnights.value[0]!, midnights.value.at(-1)!];
  return placeGuesses(value.place, from, to, { signal }).then((guesses) => ({ ...guesses, isDay, at: value.at }));
});

/** What hangs on guesses in the day or the year that the panel shows. */
export const guesses = computed(() => {
  const { value } = found.value;
  if (!value || value.at !== survey.value.value?.at) return undefined;
  const [low, high] = value.hoursRange;
  const matters = high - low >= NARROWEST * (value.isDay ? 1 : 365);
  const buildings = value.buildings.filter(({ isOwn }, rank) => isOwn || (matters && rank < LISTED));
  return { isDay: value.isDay, range: matters ? value.hoursRange : undefined, buildings };
});

/** The guessed building whose fields are being pointed at. */
export const pointedGuess = signal<GuessedBuilding | null>(null);

/** Gives the building at a position its real height, in place of any that it was given before. */
export function giveHeight(at: Position, height: number): void {
  const point = pointOf(at);
  const earlier = things.value.findIndex(
    (thing) => isRealHeight(thing) && String(thing.geometry.coordinates) === String(point.coordinates),
  );
  if (earlier >= 0) changeThing(earlier, { height });
  else addThing('height', point, { height, what: 'building', existing: true });
}
