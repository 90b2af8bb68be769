/** The page's side of the calls to one worker. */

import { answersModule } from '../core/answers.js';
import { engineAddress } from '../core/engines.js';
import { asError } from '../core/errors.js';
import { readersModule } from '../core/files.js';
import { nodeThreads } from '../core/node.js';
import { compiledModule } from '../core/wasm.js';
import type { WorkOptions } from '../core/work.js';
import { Answering, cancellable, type Ticket } from '../rpc/cancel.js';
import { connect, type PageCalls, type WorkerCalls } from '../rpc/connect.js';
import { lentTile } from './loans.js';
import { spawn, standIn, workersCode, type Spawned } from './start.js';

function workerFailed(what: string, cause: unknown, remedy: string): Error {
  const error = new Error(`A worker ${what}: ${asError(cause).message}. ${remedy}`, { cause });
  return Object.assign(error, { code: 'worker-failed' });
}

const LESS_MEMORY = 'If memory ran out, free terrains and tables that are no longer needed, or ask for less at once.';

export class Connection {
  readonly #tileRequests = new Answering();
  readonly #jobs = new Map<Ticket, WorkOptions>();
  readonly #calls;

  private constructor(readonly worker: Spawned) {
    this.#calls = connect<WorkerCalls, PageCalls>(worker.port, {
      tile: (ticket, request) => this.#tileRequests.answer(ticket, (signal) => lentTile(request, signal)),
      cancel: this.#tileRequests.cancel,
      readers: () => readersModule(),
      engine: engineAddress,
      progress: (ticket, share) => {
        const { signal, onProgress } = this.#jobs.get(ticket) ?? {};
        // In a task of its own, an error of the caller's function is reported as uncaught. birpc would drop it.
        queueMicrotask(() => signal?.aborted || onProgress?.(share));
      },
    });
  }

  /** Starts a worker with the wasm modules, which are compiled only once. `crashed` hears of a later fault. */
  static async open(crashed: (error: Error) => void): Promise<Connection> {
    const [code, ...modules] = await Promise.all([workersCode(), compiledModule(), answersModule()]);
    let connection: Connection | undefined;
    let refusal: Error | undefined;
    let onError = (cause: Error) => connection?.close((refusal = cause));
    try {
      connection = new Connection(spawn(code, (cause) => onError(cause)));
      await connection.#calls.start(...modules);
    } catch (cause) {
      const isRefused = !connection || cause === refusal;
      connection?.close(asError(cause));
      if (isRefused && !nodeThreads()) return new Connection(await standIn(cause));
      const remedy = isRefused ? "Under Node's permission model, add --allow-worker." : LESS_MEMORY;
      throw workerFailed('could not start', cause, remedy);
    }
    onError = (cause) => crashed(workerFailed('failed', cause, LESS_MEMORY));
    return connection;
  }

  run(job: string, input: object, options: WorkOptions): Promise<unknown> {
    return cancellable(this.#calls, options.signal, (ticket) => {
      this.#jobs.set(ticket, options);
      return this.#calls.run(ticket, job, input).finally(() => this.#jobs.delete(ticket));
    });
  }

  release(kept: number): Promise<void> {
    return this.#calls.release(kept);
  }

  /** Ends the worker. Its calls under way reject with `reason`. */
  close(reason: Error): void {
    this.worker.terminate();
    void this.#calls.$rejectPendingCalls(({ reject }) => reject(reason));
    this.#calls.$close();
    this.#tileRequests.cancelAll(reason);
  }
}
