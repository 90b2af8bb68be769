import type { WebRoute } from '../../wasm/shadecast_answers.js';
import { timeOf } from '../core/sun.js';
import type { Terrain } from '../core/terrain.js';
import { run, type Kept, type Result } from '../threads/run.js';
import type { Assumption } from './assumptions.js';
import { toSend, type FileData } from './files.js';
import { checkSight, type Cancellable, type SightOptions } from './work.js';

/** The time for a stretch is that for its distance plus that for its ascent. */
export interface Pace {
  /** Kilometres an hour on the level. */
  speed: number;
  /** Metres of ascent an hour. `Infinity` leaves climbing out. */
  climb: number;
}

export interface PaceOptions extends Cancellable {
  /** If absent, the track keeps its own timing; one without usable times is gone at 5 km/h and 600 m/h. */
  pace?: Pace;
}

export interface RouteShade {
  /** For each point: 0 in shade, 1 in sun, 2 beyond the terrain. */
  states: Uint8Array;
  /** When each point is reached, in Unix milliseconds. */
  times: Float64Array;
  start: Date;
  end: Date;
  /** Shares of the distance, which add up to 1. */
  sun: number;
  shade: number;
  unknown: number;
  assumptions: Assumption[];
  /** Why the states may be wrong. */
  warnings: string[];
}

export interface RouteChart {
  /** The equal stretches into which the route is cut. */
  columns: number;
  /** A row of `columns` states for each start. */
  states: Uint8Array;
  /** For each start, the share of the route in sun. */
  sun: number[];
}

const numbersOf = (pace?: Pace) => (pace ? Float64Array.of(pace.speed, pace.climb) : new Float64Array());

/** A track laid on a terrain, with points added so that none are more than 50 m apart. */
export class Route {
  readonly lng: Float64Array;
  readonly lat: Float64Array;
  /** Metres from the start. */
  readonly distance: Float64Array;
  /** The terrain's height in metres, or NaN. */
  readonly elevation: Float64Array;
  /** The index of each point that begins another track or segment. No line leads there from the point before. */
  readonly breaks: Uint32Array;
  /** When the recording began, if its times are usable. */
  readonly start?: Date;
  /** If they are not, why. */
  readonly timeProblem?: string;
  readonly name: string;
  readonly #route: Kept<WebRoute>;

  /** @internal */
  constructor({ name, columns: all, breaks, start, timeProblem, route }: Result<'route'>) {
    const column = (index: number) => all.subarray((index * all.length) / 4, ((index + 1) * all.length) / 4);
    [this.lng, this.lat, this.distance, this.elevation] = [column(0), column(1), column(2), column(3)];
    [this.name, this.breaks, this.#route] = [name, breaks, route];
    if (start !== undefined) this.start = new Date(start);
    if (timeProblem) this.timeProblem = `${timeProblem.replace(/^the/, 'The')}, so a pace is used.`;
  }

  /** Sun and shade at the time that each point is reached. `start` is the recorded one if absent. */
  async shade({ start = this.start, pace, signal }: PaceOptions & { start?: Date } = {}): Promise<RouteShade> {
    if (!start) throw new TypeError(`${this.timeProblem} Give a start.`);
    const walked = await run(
      'routeShade',
      { route: this.#route, start: timeOf(start), pace: numbersOf(pace) },
      { signal },
    );
    return { ...walked, start, end: new Date(walked.times.at(-1)!) };
  }

  /** Sun and shade by distance, for each of `starts`. */
  async chart(starts: Date[], options: PaceOptions & { columns?: number } = {}): Promise<RouteChart> {
    const { columns = 120, pace, signal } = options;
    const times = Float64Array.from(starts, timeOf);
    const states = await run(
      'routeChart',
      { route: this.#route, starts: times, pace: numbersOf(pace), columns },
      { signal },
    );
    const lit = (row: number) => states.subarray(row * columns, (row + 1) * columns).filter((state) => state === 1);
    return { columns, states, sun: starts.map((_, row) => lit(row).length / columns) };
  }
}

export interface RouteOptions extends SightOptions {
  /** Such as `windows-1252`, for a file that declares none and is not UTF-8. */
  encoding?: string;
}

/** Reads the tracks, or else the routes, of a GPX file as one route of up to 2,000 km. */
export async function readRoute(file: FileData, terrain: Terrain, options: RouteOptions = {}): Promise<Route> {
  return new Route(
    await run(
      'route',
      { file: await toSend(file, 500), encoding: options.encoding, terrain, sight: checkSight(options) },
      options,
    ),
  );
}
