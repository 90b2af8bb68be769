import { run } from '../threads/run.js';
import { toSend, type FileData } from './files.js';
import type { PanelOptions, Place } from './place.js';
import type { Cancellable } from './work.js';

/** A year of weather at one station, which stands for every year. */
export interface Weather {
  /** The station's name. It is the file's own text: never put it in a page as HTML. */
  readonly name: string;
  readonly lng: number;
  readonly lat: number;
  /** Metres above sea level, or NaN. */
  readonly elevation: number;
  /** Its records, in a form that may change. */
  readonly numbers: Float64Array;
}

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

const MEMBERS: Record<keyof WeatherEnergy, string> = {
  open: 'open_kwh_m2',
  shaded: 'shaded_kwh_m2',
  kwhPerKwp: 'kwh_per_kwp',
  shadingLoss: 'shading_loss',
  bestTilt: 'best_tilt_deg',
  bestTiltEnergy: 'best_tilt_kwh_m2',
  distanceKm: 'distance_km',
  warnings: 'warnings',
};

/**
 * Reads EPW, TMY3, NSRDB or SAM, SolarAnywhere, PVGIS as CSV or JSON, or a table like those. What it derives or bridges
 * is among the warnings of each answer. A broken file is refused by its line.
 */
export async function readWeather(file: FileData, options?: Cancellable): Promise<Weather> {
  const { name, numbers } = await run('weather', { file: await toSend(file, 100) }, options);
  return { name, lng: numbers[0]!, lat: numbers[1]!, elevation: numbers[2]!, numbers };
}

function question(place: Place, { numbers }: Weather, { tilt, azimuth, albedo = NaN, year }: WeatherPanel) {
  return { place: place.packed(), weather: numbers, panel: Float64Array.of(tilt, azimuth, albedo, year) };
}

/** What a panel at a place gathers in a year of real weather. */
export async function weatherEnergy(
  place: Place,
  weather: Weather,
  panel: WeatherPanel,
  options?: Cancellable,
): Promise<WeatherEnergy> {
  const found = JSON.parse(await run('weatherEnergy', question(place, weather, panel), options)) as Record<
    string,
    unknown
  >;
  return Object.fromEntries(
    Object.entries(MEMBERS).map(([name, member]) => [name, found[member]]),
  ) as unknown as WeatherEnergy;
}

/** The same year as CSV, with a row for each hour, on the clock of an IANA `timeZone`. */
export async function hourlyEnergyCsv(
  place: Place,
  weather: Weather,
  panel: WeatherPanel,
  timeZone = 'UTC',
  options?: Cancellable,
): Promise<string> {
  return run('weatherEnergy', { ...question(place, weather, panel), timeZone }, options);
}
