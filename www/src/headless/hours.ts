import type { HoursColumns } from '../../wasm/shadecast_answers.js';
import { timeOf } from '../core/sun.js';
import type { WorkOptions } from '../core/work.js';
import type { Terrain } from '../terrain/terrain.js';
import { inParts, rangesOf } from '../threads/parts.js';
import { run, WORKERS } from '../threads/run.js';
import type { Assumption } from './assumptions.js';
import { PointTable } from './points.js';
import { checkSight, type SightOptions } from './sight.js';
import { checkPositions, type Positions } from './states.js';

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
export interface SunHours extends HoursColumns {
  assumptions: Assumption[];
  /** Why the hours may be wrong, the gravest first. */
  warnings: string[];
}

/** The columns of some parts, one part after another. */
function joined(parts: HoursColumns[], count: number): HoursColumns {
  const columns = Object.entries(parts[0]!).map(([name, first]) => {
    const whole = first instanceof Uint8Array ? new Uint8Array(count) : new Float64Array(count);
    let row = 0;
    for (const part of parts) {
      whole.set(part[name as keyof HoursColumns], row);
      row += part.hours.length;
    }
    return [name, whole];
  });
  return Object.fromEntries(columns) as HoursColumns;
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
  const when =
    'date' in period ? { date: timeOf(period.date) } : { period: { from: timeOf(period.from), to: timeOf(period.to) } };
  const sight = checkSight({ ...options, height: 0, facing: undefined });
  const count = rows.lng.length;
  const forEachRow = (given: number | ArrayLike<number>, what: string) => {
    const all = typeof given === 'object' ? Float64Array.from(given) : new Float64Array(count).fill(given);
    if (all.length !== count) throw new RangeError(`There are ${count} rows but ${all.length} ${what}.`);
    return all;
  };
  const heights = forEachRow(('height' in rows ? rows.height : undefined) ?? options.height ?? 0, 'heights');
  const facings = forEachRow(options.facing ?? NaN, 'facings');
  const { positions, firsts, lines } =
    rows instanceof PointTable && rows.hasShapes
      ? await rows.places(options.zoom ?? Math.min(terrain.info.maxZoom, 18), options)
      : {
          positions: checkPositions(rows),
          lines: new Uint8Array(count),
          firsts: new Uint32Array(count + 1).map((_, row) => row),
        };

  // Even without rows one part runs, which checks the period and gives the empty columns.
  const ranges = count > 0 ? rangesOf(count, Math.ceil(count / WORKERS)) : [[0, 0] as const];
  const sizes = ranges.map(([first, end]) => Math.max(end - first, 1));
  const parts = await inParts(sizes, options, (index, partOptions) => {
    const [first, end] = ranges[index]!;
    const placesOf = (all: Float64Array) => all.slice(firsts[first], firsts[end]);
    const own = {
      rows: {
        positions: { lng: placesOf(positions.lng), lat: placesOf(positions.lat) },
        firsts: firsts.slice(first, end + 1),
        lines: lines.slice(first, end),
      },
      heights: heights.slice(first, end),
      facings: facings.slice(first, end),
    };
    const common = { terrain, when, between, timeZone, minHours: options.minHours ?? 0, options: sight };
    return run('hours', { ...common, ...own }, partOptions);
  });
  // Parts give the same warning in other numbers, and the first stands for all.
  const warnings = parts.flatMap((part) => part.warnings);
  const kinds = warnings.map((warning) => warning.split(/\d/)[0]);
  const assumed = parts.map(({ assumptions }) => assumptions);
  return {
    ...joined(
      parts.map(({ columns }) => columns),
      count,
    ),
    assumptions: assumed.find((own) => own.some(({ code }) => code === 'guessed-heights')) ?? assumed[0]!,
    warnings: warnings.filter((_, at) => kinds.indexOf(kinds[at]) === at),
  };
}
