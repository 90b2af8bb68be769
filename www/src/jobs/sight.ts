import type { WebTerrain } from '../../wasm/shadecast_answers.js';
import type { LngLat } from '../core/lng-lat.js';
import { answers } from '../headless/answers.js';
import { assumptionsIn } from '../headless/assumptions.js';
import { Place, type Energy, type PanelOptions } from '../headless/place.js';
import { sightOf, type Sight } from '../headless/work.js';
import type { JobContext } from '../threads/job.js';

/** A surveyed place, as bytes. */
export async function place(
  { terrain, lng, lat, sight }: { terrain: WebTerrain; sight: Sight } & LngLat,
  { stop }: JobContext,
): Promise<Uint8Array> {
  const surveyed = await terrain.place(lng, lat, sightOf(sight), stop);
  const bytes = surveyed.pack();
  surveyed.free();
  return bytes;
}

function ask<Answer>(packed: Uint8Array, question: (place: Place) => Answer): Answer {
  const handle = answers().WebPlace.unpack(packed);
  try {
    return question(new Place(handle));
  } finally {
    handle.free();
  }
}

export function placeEnergy(input: { place: Uint8Array; panel: PanelOptions }): Energy {
  return ask(input.place, (place) => place.energy(input.panel));
}

export function placeWarnings(input: { place: Uint8Array; from: Date; to: Date }): string[] {
  return ask(input.place, (place) => place.warnings(input.from, input.to));
}

export function placeGuesses({ place, from, to }: { place: Uint8Array; from: Date; to: Date }) {
  return ask(place, (own) => ({ hoursRange: own.hoursRange(from, to), buildings: own.guessedBuildings(from, to) }));
}

/** The text of a surveyed place's days. */
export function report(input: {
  place: Uint8Array;
  edges: Date[];
  format: 'json' | 'csv' | 'ics';
  timeZone?: string;
  name?: string;
}): string {
  const { edges, format } = input;
  return ask(input.place, (place) =>
    format === 'ics' ? place.calendar(edges, input) : place.report(edges, format, input.timeZone),
  );
}

interface Places {
  terrain: WebTerrain;
  lng: Float64Array;
  lat: Float64Array;
  sight: Sight;
}

/** `heights` has one for all places, or one for each. Only `thorough` work finds more than the states. */
export async function states(
  input: Places & { heights: Float64Array; time: number; body: string; thorough: boolean },
  { stop, onProgress }: JobContext,
) {
  const { terrain, lng, lat, heights, time, body, sight, thorough } = input;
  const places = new (answers().WebPlaces)(lng, lat, heights);
  const found = await terrain.states(places, time, body, sightOf(sight), thorough, onProgress, stop);
  const [states, standsOn = new Uint8Array(), warnings = [], assumptions = '[]'] = found;
  return { states, standsOn, warnings, assumptions: assumptionsIn(assumptions) };
}

export function elevations({ terrain, lng, lat, sight }: Places, { stop }: JobContext): Promise<Float64Array> {
  return terrain.elevations(lng, lat, sightOf(sight), stop);
}

export function zoomForPlaces({ terrain, lng, lat }: Omit<Places, 'sight'>): number {
  return terrain.zoomForPlaces(lng, lat);
}
