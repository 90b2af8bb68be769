import type { AlignTarget, FoundSummit } from '../../wasm/shadecast_answers.js';
import { plainPosition, type LngLat } from '../core/lng-lat.js';
import { checkBody, type Body } from '../core/moon.js';
import { timeOf, type SunPosition } from '../core/sun.js';
import type { Terrain } from '../terrain/terrain.js';
import { run } from '../threads/run.js';
import { checkSight, type SightOptions } from './sight.js';

export type { AlignTarget };

export interface AlignOptions extends Pick<SightOptions, 'zoom' | 'maxTiles' | 'signal'> {
  target: AlignTarget;
  from: Date;
  to: Date;
  /** `'sun'` if absent. */
  body?: Body;
  /** The eye's metres above the ground: 1.6 if absent. */
  height?: number;
  /** The IANA zone of the waypoints' names in the GPX: UTC if absent. */
  timeZone?: string;
}

/** A moment and a spot from which the body's centre is seen on the target, with nothing in the way. */
export interface Alignment extends LngLat, SunPosition {
  time: Date;
  /** Metres to the target. */
  distance: number;
  /** The ground at the spot, in metres above the sea. */
  elevation: number;
  /** Whether the ground hides the body three minutes before (`rise`), after (`set`), at neither time or at both. */
  passage: 'rise' | 'set' | 'graze' | 'glimpse';
  /** Such as `golden hour` or `civil twilight`. */
  twilight: string;
  /** For dates: the metres from the spot, and the point of the compass if there are any. */
  walk?: number;
  walkToward?: string;
  /** On a line: alignments with one number follow each other on the ground without a gap. */
  stretch?: number;
  /** On a summit's line: the ground that the body stands on from this spot. It may hide the top itself. */
  crest?: LngLat & { altitude: number };
  /** The moon's. */
  phase?: string;
  litShare?: number;
}

export interface Alignments {
  /** Where the target was taken to be, with its metres above the sea. */
  target: LngLat & { altitude: number };
  /** In the order of time. */
  alignments: Alignment[];
  /** Why there are none, if there are none. */
  reason?: string;
  /** Why the answer may be wrong or incomplete. */
  warnings: string[];
  /** The text of a GPX file. */
  gpx: string;
}

async function search(terrain: Terrain, options: AlignOptions, metres?: number, spot?: LngLat): Promise<Alignments> {
  const { target, body = 'sun', timeZone = 'UTC' } = options;
  const { height, altitude, summit } = target;
  if ([height !== undefined, altitude !== undefined, summit].filter(Boolean).length > 1) {
    throw new RangeError('A target takes only one of height, altitude and summit.');
  }
  const question = {
    target: { ...plainPosition(target), height, altitude, summit },
    body: checkBody(body),
    period: { from: timeOf(options.from), to: timeOf(options.to) },
    options: checkSight({ ...options, height: options.height ?? 1.6 }),
  };
  const { report: found, gpx } = await run('align', { terrain, ...question, spot, metres, timeZone }, options);
  const alignments = [...found.alignments, ...found.nearby].map((entry) => ({
    time: new Date(entry.time),
    lng: entry.lon,
    lat: entry.lat,
    altitude: entry.altitude_deg,
    azimuth: entry.azimuth_deg,
    distance: entry.distance_m,
    elevation: entry.elevation_m,
    passage: entry.passage,
    twilight: entry.twilight,
    walk: entry.walk_m,
    walkToward: entry.walk_toward,
    stretch: entry.stretch,
    crest:
      entry.crest_lon === undefined
        ? undefined
        : { lng: entry.crest_lon, lat: entry.crest_lat!, altitude: entry.crest_altitude_m! },
    phase: entry.phase,
    litShare: entry.lit_share,
  }));
  alignments.sort((a, b) => +a.time - +b.time);
  const top = { lng: found.target.lon, lat: found.target.lat, altitude: found.target.altitude_m };
  return { target: top, alignments, reason: found.reason, warnings: found.warnings, gpx };
}

/** When: the moments within a year at most, as seen from `spot` or from up to `walk` metres beside it (200 if absent). */
export const alignmentDates = (terrain: Terrain, options: AlignOptions & { spot: LngLat; walk?: number }) =>
  search(terrain, options, options.walk, plainPosition(options.spot));

/** Where: for each minute of two days at most, the spot within `reach` metres of the target (30,000 if absent). */
export const alignmentLine = (terrain: Terrain, options: AlignOptions & { reach?: number }) =>
  search(terrain, options, options.reach);

/** The data's own top within 150 m of a place, with its metres above the sea; `null` on a slope or a plain. */
export async function findSummit(
  terrain: Terrain,
  at: LngLat,
  options: Omit<SightOptions, 'height'> = {},
): Promise<FoundSummit | null> {
  return (await run('summit', { terrain, at: plainPosition(at), options: checkSight(options) }, options)) ?? null;
}

/** A warning, if moving the eye by 3 m changes more than 15 minutes of light in the first day of a period. */
export async function sensitivity(
  terrain: Terrain,
  at: LngLat,
  options: SightOptions & { from: Date; to: Date; body?: Body },
): Promise<string | undefined> {
  const period = { from: timeOf(options.from), to: timeOf(options.to) };
  const body = checkBody(options.body ?? 'sun');
  return run('sensitivity', { terrain, at: plainPosition(at), body, period, options: checkSight(options) }, options);
}
