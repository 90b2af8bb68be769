import type { WebTerrain } from '../../wasm/shadecast_answers.js';
import { clockOf, isoClock } from '../core/clock.js';
import { answers } from '../headless/answers.js';
import { assumptionsIn } from '../headless/assumptions.js';
import { bytesOf, unreadable, type SentFile } from '../headless/files.js';
import { sightOf, type Sight } from '../headless/work.js';
import type { JobContext } from '../threads/job.js';

/** Rows with a height each. Their places begin at `firsts`, counted from the first of those. */
interface Sites {
  lng: Float64Array;
  lat: Float64Array;
  firsts: Uint32Array;
  heights: Float64Array;
  /** NaN for a row that faces no way. */
  facings: Float64Array;
  /** 1 for a row that is a line. */
  lines: Uint8Array;
}

interface Period {
  from: number;
  to: number;
  between?: string;
  timeZone: string;
}

/** The numbers of `HOURS_COLUMNS` for each row. */
export async function exposures(
  input: Sites & Period & { terrain: WebTerrain; enough: number; sight: Sight },
  { stop, onProgress }: JobContext,
) {
  const sites = new (answers().WebSites)(input.lng, input.lat, input.firsts, input.heights, input.facings, input.lines);
  sites.during(input.from, input.to, input.between, clockOf(input.timeZone));
  const [numbers, warnings, assumptions] = await input.terrain.exposures(
    sites,
    input.enough,
    sightOf(input.sight),
    onProgress,
    stop,
  );
  return { numbers, warnings, assumptions: assumptionsIn(assumptions) };
}

export async function weather({ file }: { file: SentFile }, { readers }: JobContext) {
  const [{ readWeather }, bytes] = await Promise.all([readers(), bytesOf(file.data)]);
  try {
    const [name, numbers] = readWeather(bytes);
    return { name, numbers };
  } catch (error) {
    throw unreadable(file, error);
  }
}

/** JSON or, with a `timeZone`, the hourly CSV. */
export function weatherEnergy(input: {
  place: Uint8Array;
  weather: Float64Array;
  panel: Float64Array;
  timeZone?: string;
}): string {
  const clock = input.timeZone === undefined ? undefined : isoClock(input.timeZone);
  return answers().weatherEnergy(input.place, input.weather, input.panel, clock);
}
