import type { WebRoute, WebTerrain } from '../../wasm/shadecast_answers.js';
import { asError } from '../core/wasm.js';
import { assumptionsIn } from '../headless/assumptions.js';
import { bytesOf, unreadable, type SentFile } from '../headless/files.js';
import { sightOf, type Sight } from '../headless/work.js';
import type { JobContext } from '../threads/job.js';

/** Reads a GPX file and lays its track on a terrain. */
export async function route(
  { file, encoding, terrain, sight }: { file: SentFile; encoding?: string; terrain: WebTerrain; sight: Sight },
  { readers, stop, keep }: JobContext,
) {
  const [{ readTrack }, bytes] = await Promise.all([readers(), bytesOf(file.data)]);
  let track;
  try {
    track = readTrack(bytes, encoding);
  } catch (error) {
    throw unreadable(file, error);
  }
  const { name, points, breaks } = track;
  track.free();
  const laid = await terrain.route(points, breaks, sightOf(sight), stop);
  let start: number | undefined, timeProblem: string | undefined;
  try {
    start = laid.recordedStart();
  } catch (problem) {
    timeProblem = asError(problem).message;
  }
  return { name, start, timeProblem, columns: laid.columns(), breaks: laid.breaks(), route: keep(laid) };
}

/** A pace is a speed and a climb, or nothing. */
export async function routeShade(
  { route, start, pace }: { route: WebRoute; start: number; pace: Float64Array },
  { stop }: JobContext,
) {
  const times = route.times(start, pace);
  const [states, sun, shade, unknown] = await route.states(start, pace, stop);
  const assumptions = assumptionsIn(await route.assumptions(stop));
  return { states, times, sun, shade, unknown, assumptions, warnings: await route.warnings(start, pace, states, stop) };
}

export function routeChart(
  { route, starts, pace, columns }: { route: WebRoute; starts: Float64Array; pace: Float64Array; columns: number },
  { stop }: JobContext,
): Promise<Uint8Array> {
  return route.chart(starts, pace, columns, stop);
}
