import type { Pace, RouteStates, WebRoute } from '../../wasm/shadecast_answers.js';
import { toSend, type FileData } from '../core/files.js';
import { timeOf } from '../core/sun.js';
import type { Cancellable } from '../core/work.js';
import type { Terrain } from '../terrain/terrain.js';
import { run, type Kept, type Result } from '../threads/run.js';
import { checkSight, type SightOptions } from './sight.js';

export type { Pace };

export interface PaceOptions extends Cancellable {
  /** If absent, the track keeps its own timing; one without usable times is gone at 5 km/h and 600 m/h. */
  pace?: Pace;
}

export interface RouteShade extends RouteStates {
  start: Date;
  end: Date;
}

export interface RouteChart {
  /** The equal stretches into which the route is cut. */
  columns: number;
  /** A row of `columns` states for each start. */
  states: Uint8Array;
  /** For each start, the share of the route in sun. */
  sun: number[];
}

/** A track laid on a terrain, with points added so that none are more than 50 m apart, or 3 m among buildings. */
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
  /** Why the recording's times are not usable, if they are not. */
  readonly timeProblem?: string;
  readonly name: string;
  readonly #route: Kept<WebRoute>;

  /** @internal */
  constructor({ name, facts, route }: Result<'route'>) {
    this.name = name;
    this.#route = route;
    this.lng = facts.lng;
    this.lat = facts.lat;
    this.distance = facts.distance;
    this.elevation = facts.elevation;
    this.breaks = facts.breaks;
    const { start, timeProblem } = facts;
    if (start) this.start = start;
    if (timeProblem) this.timeProblem = `${timeProblem.replace(/^the/, 'The')}, so a pace is used.`;
  }

  /** Sun and shade at the time that each point is reached. `start` is the recorded one if absent. */
  async shade({ start = this.start, pace, signal }: PaceOptions & { start?: Date } = {}): Promise<RouteShade> {
    if (!start) throw new TypeError(`${this.timeProblem} Give a start.`);
    const walked = await run('routeShade', { route: this.#route, start: timeOf(start), pace }, { signal });
    return { ...walked, start, end: new Date(walked.times.at(-1)!) };
  }

  /** Sun and shade by distance, for each of `starts`. */
  async chart(starts: Date[], options: PaceOptions & { columns?: number } = {}): Promise<RouteChart> {
    const { columns = 120, pace, signal } = options;
    const times = Float64Array.from(starts, timeOf);
    const states = await run('routeChart', { route: this.#route, starts: times, pace, columns }, { signal });
    const lit = (row: number) => states.subarray(row * columns, (row + 1) * columns).filter((state) => state === 1);
    return { columns, states, sun: starts.map((_, row) => lit(row).length / columns) };
  }
}

export interface RouteOptions extends SightOptions {
  /** Such as `windows-1252`, for a file that declares none and is not UTF-8. */
  encoding?: string;
}

/** Reads the tracks, or else the routes, of a GPX file, or the lines of GeoJSON, as one route of up to 2,000 km. */
export async function readRoute(file: FileData, terrain: Terrain, options: RouteOptions = {}): Promise<Route> {
  return new Route(
    await run(
      'route',
      { file: await toSend(file, 500), encoding: options.encoding, terrain, options: checkSight(options) },
      options,
    ),
  );
}
