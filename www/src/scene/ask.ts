/** The questions of the command line, with its answers. */

import type * as Rust from '../../wasm/shadecast_answers.js';
import type { WorkOptions } from '../core/work.js';
import { run } from '../threads/run.js';
import type { Scene } from './scene.js';
import { asPlainData } from './spec.js';

export type Query = Rust.Query;

interface Reports {
  place: Rust.SunReport;
  align: Rust.AlignReport;
  route: Rust.RouteReport;
  study: Rust.StudyReport;
  roofs: Rust.RoofsReport;
  facades: Rust.FacadesReport;
  flats: Rust.FlatsReport;
  streets: Rust.StreetsReport;
  walk: Rust.WalkReport;
}

/** The JSON of the command that goes with a query, where `undefined` stands for `null`. */
export type Answer<Asked extends Query> = { sources: Rust.DataSource[] } & (Asked extends { ask: 'place'; body: 'moon' }
  ? Rust.MoonReport
  : Reports[Asked['ask']]);

export interface AskOptions extends WorkOptions {
  /** The place's IANA time zone. */
  timeZone: string;
}

/** The answer has its sources, its assumptions and its warnings, those of the scene's layers included. */
export async function ask<const Asked extends Query>(
  scene: Scene,
  query: Asked,
  options: AskOptions,
): Promise<Answer<Asked>> {
  const { timeZone } = options;
  if (!timeZone) throw new TypeError("A question needs the place's timeZone, such as Europe/Vienna.");
  const given = asPlainData<Query>(query);
  const whole = given.ask === 'study' ? { ...asPlainData(scene.study), ...given } : given;
  return (await run('ask', { scene: scene.origin.kept, query: whole, timeZone }, options)) as Answer<Asked>;
}
