import type { Terrain } from '../terrain/terrain.js';
import { run } from '../threads/run.js';
import type { GeoJson } from './surface.js';
import type { Weather } from './weather.js';
import type { WorkOptions } from '../core/work.js';

export interface StudyOptions extends WorkOptions {
  /** The place's IANA time zone. */
  timeZone: string;
  title?: string;
  /** The proposal in your own words, and who hands the study in. */
  description?: string;
  author?: string;
  /** Up to eight, such as `2026-03-21`: 21 March, 21 June and 21 December if absent. */
  dates?: string[];
  /** Up to eight, such as `09:00`: 09:00, 12:00 and 15:00 if absent. */
  times?: string[];
  /** That of the figures, unless the first date gives it: this year if absent. */
  year?: number;
  /** For probable sunlight, and for the yield of roofs. */
  weather?: Weather;
  /** Lines that name the buildings, trees and rasters in the terrain, for the page's list of data. */
  data?: string[];
  /** Whom those are from, as text or HTML, where the terrain does not know it: a basemap's attribution, say. */
  credit?: string;
  /** What the page should list as in doubt, such as the warnings of `withBuildings`. */
  warnings?: string[];
}

/**
 * A before-and-after study as one page of HTML. `features` are those of `withExisting` and `withProposal`, which
 * `terrain` must not have yet, and those whose `kind` is `window`, `garden` or `roof`; see docs/reference/study.md.
 */
export async function study(terrain: Terrain, features: GeoJson, options: StudyOptions): Promise<string> {
  const { timeZone, title = '', dates = [], times = [], year = new Date().getFullYear(), weather } = options;
  if (!timeZone) throw new TypeError("A study needs the place's timeZone, such as Europe/Vienna.");
  const data = [`Elevation: ${terrain.info.name}`, ...(options.data ?? [])];
  const question = {
    title,
    description: options.description ?? '',
    author: options.author ?? '',
    dates,
    times,
    year,
    timeZone,
    weather,
    data,
    credit: options.credit ?? '',
    warnings: [...terrain.warnings, ...(options.warnings ?? [])],
  };
  return run('study', { terrain, geoJson: JSON.stringify(features), ...question }, options);
}
