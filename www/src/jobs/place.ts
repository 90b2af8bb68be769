import type { LngLat, PanelOptions, Sight, SurveyedPlace, Weather, WebPlace } from '../../wasm/shadecast_answers.js';
import { answers } from '../core/answers.js';
import { readWith, type SentFile } from '../core/files.js';
import type { JobContext, OnTerrain } from './context.js';

export function survey({ terrain, at, options }: OnTerrain & { at: LngLat; options: Sight }, { stop }: JobContext) {
  return terrain.survey(at, options, stop);
}

interface AtPlace {
  place: SurveyedPlace;
}

interface Period {
  from: number;
  to: number;
}

interface Days {
  edges: Float64Array;
  timeZone: string;
}

function ask<Answer>(surveyed: SurveyedPlace, question: (place: WebPlace) => Answer): Answer {
  const place = new (answers().WebPlace)(surveyed);
  try {
    return question(place);
  } finally {
    place.free();
  }
}

export function placeEnergy({ place, panel }: AtPlace & { panel: PanelOptions }) {
  return ask(place, (own) => own.energy(panel));
}

export function placeWarnings({ place, from, to }: AtPlace & Period) {
  return ask(place, (own) => own.warnings(from, to));
}

export function placeGuesses({ place, from, to }: AtPlace & Period) {
  return ask(place, (own) => ({ hoursRange: own.hoursRange(from, to), buildings: own.guessedBuildings(from, to) }));
}

export function report({ place, edges, csv, timeZone }: AtPlace & Days & { csv: boolean }) {
  return ask(place, (own) => own.report(edges, csv, timeZone));
}

export function calendar({ place, edges, name, timeZone }: AtPlace & Days & { name?: string }) {
  return ask(place, (own) => own.calendar(edges, name, Date.now(), timeZone));
}

export async function weather({ file }: { file: SentFile }, { readers }: JobContext) {
  return readWith(file, (await readers()).readWeather);
}

type InWeather = AtPlace & { weather: Weather; panel: PanelOptions };

export function weatherEnergy({ place, weather, panel }: InWeather) {
  return ask(place, (own) => own.weatherEnergy(weather, panel));
}

export function hourlyEnergyCsv({ place, weather, panel, timeZone }: InWeather & { timeZone: string }) {
  return ask(place, (own) => own.hourlyEnergyCsv(weather, panel, timeZone));
}
