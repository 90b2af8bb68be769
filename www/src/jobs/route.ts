import type { Pace, Sight, WebRoute } from '../../wasm/shadecast_answers.js';
import { readWith, type SentFile } from '../core/files.js';
import type { JobContext, OnTerrain } from './context.js';

/** Reads a GPX file and lays its track on a terrain. */
export async function route(
  { terrain, file, encoding, options }: OnTerrain & { file: SentFile; encoding?: string; options: Sight },
  { readers, stop, keep }: JobContext,
) {
  const { readTrack } = await readers();
  const track = await readWith(file, (bytes) => readTrack(bytes, encoding));
  const laid = await terrain.route(track, options, stop);
  return { name: track.name, facts: laid.facts(), route: keep(laid) };
}

export function routeShade(
  { route, start, pace }: { route: WebRoute; start: number; pace?: Pace },
  { stop }: JobContext,
) {
  return route.shade(start, pace, stop);
}

export function routeChart(
  { route, starts, pace, columns }: { route: WebRoute; starts: Float64Array; pace?: Pace; columns: number },
  { stop }: JobContext,
) {
  return route.chart(starts, pace, columns, stop);
}
