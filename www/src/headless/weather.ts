import type { Weather } from '../../wasm/shadecast_answers.js';
import { toSend, type FileData } from '../core/files.js';
import type { Cancellable } from '../core/work.js';
import { run } from '../threads/run.js';
import { plainPanel, type PanelOptions, type Place } from './place.js';

export type { Weather };

/** A year on a panel in real weather. Lists have a value for each month from January. */
export interface WeatherEnergy {
  /** kWh/m² with a flat horizon. */
  open: number[];
  /** kWh/m² behind the place's skyline. */
  shaded: number[];
  /** What a photovoltaic system of 1 kW peak delivers there. */
  kwhPerKwp: number[];
  /** The share of the year's energy that the skyline takes. */
  shadingLoss: number;
  /** The whole degree of tilt that gathers most at this azimuth, and its kWh/m² in the year. */
  bestTilt: number;
  bestTiltEnergy: number;
  /** From the place to the station. */
  distanceKm: number;
  /** Why the weather may not be that of the place, and what was derived or bridged in its file. */
  warnings: string[];
}

export type WeatherPanel = Omit<PanelOptions, 'turbidity'>;

/**
 * Reads EPW, TMY3, NSRDB or SAM, SolarAnywhere, PVGIS as CSV or JSON, or a table like those. What it derives or bridges
 * is among the warnings of each answer. A broken file is refused by its line.
 */
export async function readWeather(file: FileData, options?: Cancellable): Promise<Weather> {
  return run('weather', { file: await toSend(file, 100) }, options);
}

function question(place: Place, weather: Weather, panel: WeatherPanel) {
  return { place: place.surveyed(), weather, panel: plainPanel(panel) };
}

/** What a panel at a place gathers in a year of real weather. */
export async function weatherEnergy(
  place: Place,
  weather: Weather,
  panel: WeatherPanel,
  options?: Cancellable,
): Promise<WeatherEnergy> {
  const found = await run('weatherEnergy', question(place, weather, panel), options);
  return {
    open: found.open_kwh_m2,
    shaded: found.shaded_kwh_m2,
    kwhPerKwp: found.kwh_per_kwp,
    shadingLoss: found.shading_loss,
    bestTilt: found.best_tilt_deg,
    bestTiltEnergy: found.best_tilt_kwh_m2,
    distanceKm: found.distance_km,
    warnings: found.warnings,
  };
}

/** The year of `weatherEnergy` as CSV, with a row for each hour, on the clock of an IANA `timeZone`. */
export async function hourlyEnergyCsv(
  place: Place,
  weather: Weather,
  panel: WeatherPanel,
  timeZone = 'UTC',
  options?: Cancellable,
): Promise<string> {
  return run('hourlyEnergyCsv', { ...question(place, weather, panel), timeZone }, options);
}
