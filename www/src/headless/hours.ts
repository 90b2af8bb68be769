import { dayAround } from '../core/clock.js';
import { timeOf } from '../core/sun.js';
import type { Terrain } from '../core/terrain.js';
import { run, WORKERS } from '../threads/run.js';
import { NO_STAND, type Assumption } from './assumptions.js';
import { HOURS_COLUMNS, PointTable } from './points.js';
import { checkPositions, type Positions } from './states.js';
import { checkSight, type SightOptions, type WorkOptions } from './work.js';

/** The day of `date` on the clock of `timeZone`, or up to a year from one instant to another. */
export type HoursPeriod = ({ date: Date; timeZone: string } | { from: Date; to: Date; timeZone?: string }) & {
  /** Counts only these clock times of each day, such as `09:00-17:00`. */
  between?: string;
};

export interface HoursOptions extends Omit<SightOptions, 'height' | 'facing'>, WorkOptions {
  /** Metres above the ground, for all rows or for each, as `PointTable.heights` gives them. */
  height?: number | ArrayLike<number>;
  /** The way that windows face, for all rows or for each. NaN is a row that faces no way. */
  facing?: number | ArrayLike<number>;
  /** The hours with which a part of a line or a polygon counts toward its `sunShare`: any sun if absent. */
  minHours?: number;
}

/** A value for each row, or NaN where the terrain has no ground. */
export interface SunHours {
  /** Of direct sun. For a line or a polygon, the mean. */
  hours: Float64Array;
  /** The first and the last instant of sun in Unix milliseconds, or NaN without any. */
  firstSun: Float64Array;
  lastSun: Float64Array;
  /** Of the parts of a line or a polygon. */
  minHours: Float64Array;
  maxHours: Float64Array;
  /** The share of its length or area that gets sun, and the share that has no ground. */
  sunShare: Float64Array;
  unknownShare: Float64Array;
  /** Of a row that faces some way, the vertical sky component in percent, with trees as they are on the first day. */
  skyComponent: Float64Array;
  /** The hours if the buildings whose heights are guessed are high, and if they are low. */
  lowHours: Float64Array;
  highHours: Float64Array;
  /** Each row's index in `STANDS`. */
  standsOn: Uint8Array;
  assumptions: Assumption[];
  /** Why the hours may be wrong, the gravest first. */
  warnings: string[];
}

/** Hours of sun, and first and last sun, for positions or for the rows of a table. A point's are those of its place. */
export async function sunHours(
  terrain: Terrain,
  rows: Positions | PointTable,
  period: HoursPeriod,
  options: HoursOptions = {},
): Promise<SunHours> {
  const { between, timeZone = 'UTC' } = period;
  if (!period.timeZone && ('date' in period || between)) {
    throw new TypeError("Days and clock times need the place's timeZone, such as Europe/Vienna.");
  }
  const [from, to] =
    'date' in period ? dayAround(timeOf(period.date), timeZone) : [timeOf(period.from), timeOf(period.to)];
  const [count, sight] = [rows.lng.length, checkSight({ ...options, height: 0, facing: undefined })];
  const forEachRow = (given: number | ArrayLike<number>, what: string) => {
    const all = typeof given === 'object' ? Float64Array.from(given) : new Float64Array(count).fill(given);
    if (all.length !== count) throw new RangeError(`There are ${count} rows but ${all.length} ${what}.`);
    return all;
  };
  const heights = forEachRow(('height' in rows ? rows.height : undefined) ?? options.height ?? 0, 'heights');
  const facings = forEachRow(options.facing ?? NaN, 'facings');
  const { lng, lat, firsts, lines } =
    rows instanceof PointTable && rows.hasShapes
      ? await rows.places(options.zoom ?? Math.min(terrain.info.maxZoom, 18), options)
      : {
          ...checkPositions(rows),
          lines: new Uint8Array(count),
          firsts: new Uint32Array(count + 1).map((_, row) => row),
        };

  const [failed, share] = [new AbortController(), Math.ceil(count / WORKERS)];
  const stop = () => failed.abort(options.signal?.reason);
  options.signal?.throwIfAborted();
  options.signal?.addEventListener('abort', stop, { signal: failed.signal });
  const done = Array.from({ length: count && Math.ceil(count / share) }, () => 0);
  const part = (index: number) => {
    const [first, end] = [index * share, Math.min((index + 1) * share, count)];
    const own = (all: Float64Array) => all.slice(firsts[first], firsts[end]);
    const sites = {
      lng: own(lng),
      lat: own(lat),
      firsts: firsts.slice(first, end + 1),
      heights: heights.slice(first, end),
      facings: facings.slice(first, end),
      lines: lines.slice(first, end),
    };
    const onProgress = (own: number) => {
      done[index] = own;
      options.onProgress?.(done.reduce((sum, each) => sum + each) / done.length);
    };
    const input = { terrain, ...sites, from, to, between, timeZone, enough: options.minHours ?? 0, sight };
    return run('exposures', input, { signal: failed.signal, onProgress });
  };
  const parts = await Promise.all(done.map((_, index) => part(index))).finally(stop);
  const column = (index: number) =>
    new Float64Array(count).map(
      (_, row) => parts[Math.floor(row / share)]!.numbers[(row % share) * HOURS_COLUMNS.length + index]!,
    );
  const columns = Object.fromEntries(HOURS_COLUMNS.map((name, index) => [name, column(index)])) as Record<
    (typeof HOURS_COLUMNS)[number],
    Float64Array
  >;
  // Parts give the same warning in other numbers, and the first stands for all.
  const warnings = parts.flatMap((own) => own.warnings);
  const kinds = warnings.map((warning) => warning.split(/\d/)[0]);
  const assumed = parts.map(({ assumptions }) => assumptions);
  return {
    ...columns,
    standsOn: Uint8Array.from(columns.standsOn, (code) => (isNaN(code) ? NO_STAND : code)),
    assumptions: assumed.find((own) => own.some(({ code }) => code === 'guessed-heights')) ?? assumed[0] ?? [],
    warnings: warnings.filter((_, at) => kinds.indexOf(kinds[at]) === at),
  };
}
