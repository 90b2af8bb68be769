/** The jobs that make a place and its reports. Workers use `Place` too, so its own module must start none. */

import type { LngLat } from '../core/lng-lat.js';
import type { Terrain } from '../core/terrain.js';
import { run } from '../threads/run.js';
import { answers } from './answers.js';
import { Place, type Energy, type GuessedBuilding, type PanelOptions } from './place.js';
import { checkSight, type Cancellable, type SightOptions } from './work.js';

/** Reads the terrain within 200 km of a place and traces its skyline. Rejects where there is no ground. */
export async function surveyPlace(terrain: Terrain, { lng, lat }: LngLat, options: SightOptions = {}): Promise<Place> {
  const bytes = await run('place', { terrain, lng, lat, sight: checkSight(options) }, options);
  return new Place(answers().WebPlace.unpack(bytes));
}

export interface ReportOptions extends Cancellable {
  /** An IANA zone for the clock times: UTC if absent. */
  timeZone?: string;
  /** The place's name in a calendar. */
  name?: string;
}

/** A place's `report`, or with `ics` its `calendar`, made in a worker: a year takes a quarter of a second. */
export function reportPlace(
  place: Place,
  edges: Date[],
  format: 'json' | 'csv' | 'ics',
  { timeZone, name, signal }: ReportOptions = {},
): Promise<string> {
  return run('report', { place: place.packed(), edges, format, timeZone, name }, { signal });
}

/** A place's `energy`, found in a worker. */
export function placeEnergy(place: Place, panel: PanelOptions, options?: Cancellable): Promise<Energy> {
  return run('placeEnergy', { place: place.packed(), panel }, options);
}

/** A place's `warnings`, found in a worker. */
export function placeWarnings(place: Place, from: Date, to: Date, options?: Cancellable): Promise<string[]> {
  return run('placeWarnings', { place: place.packed(), from, to }, options);
}

/** A place's `hoursRange` and `guessedBuildings`, found in a worker. */
export function placeGuesses(
  place: Place,
  from: Date,
  to: Date,
  options?: Cancellable,
): Promise<{ hoursRange: [low: number, high: number]; buildings: GuessedBuilding[] }> {
  return run('placeGuesses', { place: place.packed(), from, to }, options);
}
