/** Running a job of `../jobs` in a worker. `docs/architecture.md` says how to add one. */

import type { WebTerrain } from '../../wasm/shadecast_answers.js';
import { stoppable } from '../core/stop.js';
import type { WorkOptions } from '../core/work.js';
import type * as jobs from '../jobs/index.js';
import { isKeeping, type Freeable, type Keeping } from '../jobs/context.js';
import { isLendable, lend, type Lendable } from './loans.js';
import { Thread } from './thread.js';

type Jobs = typeof jobs;

/** For a terrain, the page gives its `Terrain`; for any object of a wasm module, the `Kept` of an earlier job. */
type Given<Member> = Member extends WebTerrain
  ? Lendable | Kept<WebTerrain>
  : Member extends Freeable
    ? Kept<Member>
    : Member;
type Input<Members> = { [Key in keyof Members]: Given<Members[Key]> };
type Taken<Member> = Member extends Keeping<infer Value> ? Kept<Value> : Member;
type Output<Whole> = Whole extends Record<string, unknown> ? { [Key in keyof Whole]: Taken<Whole[Key]> } : Whole;

/** What the page gets of a job. */
export type Result<Name extends keyof Jobs> = Output<Awaited<ReturnType<Jobs[Name]>>>;

/** Something that is given back when the last of its users lets go. */
class Lease {
  #users = 1;

  constructor(private readonly giveBack: () => void) {}

  /** Adds a user. Returns its way to let go. */
  join(): () => void {
    this.#users++;
    return this.leave;
  }

  readonly leave = (): void => void (--this.#users === 0 && this.giveBack());
}

const forgotten = new FinalizationRegistry<Lease>((lease) => lease.leave());

/** An object that a job has left in its worker. Jobs that are given it run there. */
export class Kept<Value> {
  /** Only the type is carried. */
  declare readonly value?: Value;
  #lease?: Lease;

  constructor(
    readonly thread: Thread,
    private readonly kept: number,
    giveBack: () => void,
  ) {
    forgotten.register(this, (this.#lease = new Lease(giveBack)), this);
  }

  /** Frees it once the jobs that use it have ended, rather than when this is collected. */
  free(): void {
    forgotten.unregister(this);
    this.#lease?.leave();
    this.#lease = undefined;
  }

  get isFreed(): boolean {
    return !this.#lease;
  }

  /** Returns what to tell the worker, and a function to call when the job has ended. */
  use(): [Keeping<Value>, () => void] {
    if (!this.#lease) throw new Error('This object has been freed.');
    return [{ kept: this.kept }, this.#lease.join()];
  }
}

/** How many jobs can run side by side. One core is left to the page, but a short job need not wait for a long one. */
export const WORKERS = Math.min(Math.max((globalThis.navigator?.hardwareConcurrency ?? 0) - 1, 2), 4);

/** The milliseconds for which a worker of the pool waits for another job. */
const PATIENCE = 60_000;

/** A file of more bytes gets a worker of its own, which cancelling ends, and freeing too. */
export const LARGE_FILE = 16e6;

/** The workers that take any job, and then the one that keeps small files. */
const threads: Thread[] = [];

function thread(index: number): Thread {
  const known = threads[index];
  return known && !known.ended ? known : (threads[index] = new Thread(PATIENCE));
}

function threadFor({ fileSize, needsGpu }: RunOptions): Thread {
  // Other jobs go to the last worker last.
  if (needsGpu) return thread(WORKERS - 1);
  if (fileSize !== undefined) return fileSize > LARGE_FILE ? new Thread(0) : thread(WORKERS);
  // Of equals the first is taken, since it is the likeliest to have the tiles.
  const pool = Array.from({ length: WORKERS }, (_, index) => thread(index));
  return pool.reduce((best, other) => (other.load < best.load ? other : best));
}

export interface RunOptions extends WorkOptions {
  /** For a job that reads a file, its bytes. The job then runs apart from the long computations. */
  fileSize?: number;
  /** The job runs in the one worker that opens a GPU, which keeps its kernels and tiles from job to job. */
  needsGpu?: boolean;
  /** What the job keeps does not need the kept objects that it was given, so it does not hold them. */
  outlivesKept?: boolean;
}

/**
 * Runs a job in the least busy worker. Its input is copied, and its result's large typed arrays are moved. It rejects with
 * the job's error, own members such as `code` included, or at once with the reason of `signal`.
 */
export function run<Name extends keyof Jobs>(
  name: Name,
  input: Input<Parameters<Jobs[Name]>[0]>,
  options: RunOptions = {},
): Promise<Result<Name>> {
  return stoppable(options.signal, (stop) => Promise.race([stop, runToTheEnd(name, input, options)])) as never;
}

async function runToTheEnd(name: string, input: object, options: RunOptions): Promise<unknown> {
  const endings: (() => void)[] = [];
  const endingsOfJob: (() => void)[] = [];
  // What a job leaves in its worker may go on using what the job was given.
  const given = new Lease(() => endings.forEach((end) => end()));
  try {
    let home: Thread | undefined;
    const sent = mapMembers(input, (member) => {
      if (member instanceof Kept) home = member.thread;
      const [message, end] = member instanceof Kept ? member.use() : isLendable(member) ? lend(member) : [member];
      if (end) (member instanceof Kept && options.outlivesKept ? endingsOfJob : endings).push(end);
      return message;
    });
    const chosen = home ?? threadFor(options);
    const taken = (member: unknown) => {
      if (!isKeeping(member)) return member;
      const release = chosen.hold(member.kept);
      const leave = given.join();
      const kept = new Kept(chosen, member.kept, () => (release(), leave()));
      if (options.signal?.aborted) kept.free();
      return kept;
    };
    const isRecord = (result: unknown): result is object => result?.constructor?.name === 'Object';
    return await chosen.run(name, sent, options, (result) => (isRecord(result) ? mapMembers(result, taken) : result));
  } finally {
    endingsOfJob.forEach((end) => end());
    given.leave();
  }
}

function mapMembers(record: object, change: (member: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(record).map(([key, member]) => [key, change(member)]));
}
