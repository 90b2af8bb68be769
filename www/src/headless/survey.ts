/** The jobs that make a place, and those that spare the page its slower answers. */

import { answers } from '../core/answers.js';
import { plainPosition, type LngLat } from '../core/lng-lat.js';
import { timeOf } from '../core/sun.js';
import type { Cancellable } from '../core/work.js';
import type { Terrain } from '../terrain/terrain.js';
import { run } from '../threads/run.js';
import { guessedBuildingOf, Place, plainPanel, type Energy, type GuessedBuilding, type PanelOptions } from './place.js';
import { checkSight, type SightOptions } from './sight.js';

/** Reads the terrain within 200 km of a place and traces its skyline. Rejects where there is no ground. */
export async function surveyPlace(terrain: Terrain, at: LngLat, options: SightOptions = {}): Promise<Place> {
  const surveyed = await run('survey', { terrain, at: plainPosition(at), options: checkSight(options) }, options);
  return new Place(new (answers().WebPlace)(surveyed));
}

export interface ReportOptions extends Cancellable {
  /** An IANA zone for the clock times: UTC if absent. */
  timeZone?: string;
  /** The place's name in a calendar. */
  name?: string;
}

/** A place's `report`, or with `ics` its `calendar`, made in a worker: a year takes a quarter of a second. */
export async function reportPlace(
  place: Place,
  edges: Date[],
  format: 'json' | 'csv' | 'ics',
  { timeZone = 'UTC', name, signal }: ReportOptions = {},
): Promise<string> {
  const days = { place: place.surveyed(), edges: Float64Array.from(edges, timeOf), timeZone };
  if (format === 'ics') return run('calendar', { ...days, name }, { signal });
  return run('report', { ...days, csv: format === 'csv' }, { signal });
}

/** A place's `energy`, found in a worker. */
export function placeEnergy(place: Place, panel: PanelOptions, options?: Cancellable): Promise<Energy> {
  return run('placeEnergy', { place: place.surveyed(), panel: plainPanel(panel) }, options);
}

/** A place's `warnings`, found in a worker. */
export async function placeWarnings(place: Place, from: Date, to: Date, options?: Cancellable): Promise<string[]> {
  return run('placeWarnings', { place: place.surveyed(), from: timeOf(from), to: timeOf(to) }, options);
}

/** A place's `hoursRange` and `guessedBuildings`, found in a worker. */
export async function placeGuesses(
  place: Place,
  from: Date,
  to: Date,
  options?: Cancellable,
): Promise<{ hoursRange: [low: number, high: number]; buildings: GuessedBuilding[] }> {
  const question = { place: place.surveyed(), from: timeOf(from), to: timeOf(to) };
  const { hoursRange, buildings } = await run('placeGuesses', question, options);
  return { hoursRange, buildings: buildings.map(guessedBuildingOf) };
}
