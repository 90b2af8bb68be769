/** What a job is given beside its input. */

import type { WebTerrain } from '../../wasm/shadecast_answers.js';
import type * as Readers from '../../wasm/shadecast_files.js';
import type { EngineName } from '../core/engines.js';

/** The input of a job that asks a terrain. The page gives its `Terrain`. */
export interface OnTerrain {
  terrain: WebTerrain;
}

export type TileAt = [z: number, x: number, y: number];

/** An object of a wasm module. */
export interface Freeable {
  free(): void;
}

/** In a job's result: an object that stays in the worker. The page gets a `Kept` for it. */
export interface Keeping<Value> {
  kept: number;
  /** Only the type is carried. */
  value?: Value;
}

export interface JobContext {
  /** Aborts when the page cancels the job. */
  signal: AbortSignal;
  /** For the wasm module: a promise that is rejected when `signal` aborts. */
  stop: Promise<never>;
  /** Tells the page the share that is done, from 0 to 1. */
  onProgress: (share: number) => void;
  /** This worker's own instance of the module that reads and writes files. */
  readers: () => Promise<typeof Readers>;
  /** The exports of one of the modules in `www/src/engines`. */
  engine: <Exports>(name: EngineName) => Promise<Exports>;
  /** Keeps an object here for later jobs. Return this as a member of the result. */
  keep: <Value extends Freeable>(value: Value) => Keeping<Value>;
}

export const isKeeping = (member: unknown): member is Keeping<unknown> =>
  typeof member === 'object' && member !== null && 'kept' in member;
