/** One worker of the pool. It starts with its first job, and ends when it has nothing to do or to keep. */

import type { WorkOptions } from '../core/work.js';
import { Connection } from './connection.js';

/** A cancelled job that has not stopped after so many milliseconds is ended with its worker, if that loses nothing. */
const GRACE = 1000;

/** In Node, such a timer does not keep the process alive. */
function later(delay: number, action: () => void): ReturnType<typeof setTimeout> {
  const timer = setTimeout(action, delay);
  (timer as { unref?(): void }).unref?.();
  return timer;
}

export class Thread {
  /** Why it takes no more calls. */
  ended?: Error;
  #opening?: Promise<Connection>;
  #connection?: Connection;
  readonly #calls = new Set<{ signal?: AbortSignal }>();
  #keptCount = 0;
  #idleTimer?: ReturnType<typeof setTimeout>;

  /** `patience` is how many milliseconds it waits for another job. Only ending it gives its memory back. */
  constructor(private readonly patience: number) {}

  /** Its calls under way, cancelled ones too. */
  get load(): number {
    return this.#calls.size;
  }

  /** `take` sees the job's result before the worker could end for having nothing to keep. */
  run<Result>(job: string, input: object, options: WorkOptions, take: (result: unknown) => Result): Promise<Result> {
    return this.#call(options.signal, async (connection) => take(await connection.run(job, input, options)));
  }

  /** Counts an object that the worker keeps. Returns a function that frees the object. */
  hold(kept: number): () => void {
    this.#keptCount++;
    const release = (connection: Connection) => connection.release(kept).finally(() => this.#keptCount--);
    // The object is gone with a worker that has ended.
    return () => void this.#call(undefined, release).catch((error: unknown) => this.ended ?? console.error(error));
  }

  async #call<Result>(signal: AbortSignal | undefined, send: (connection: Connection) => Promise<Result>) {
    if (this.ended) throw this.ended;
    const call = { signal };
    const giveUp = () => later(GRACE, () => this.#calls.has(call) && this.#endIfUnwanted());
    clearTimeout(this.#idleTimer);
    this.#calls.add(call);
    signal?.addEventListener('abort', giveUp);
    try {
      const connection = await (this.#opening ??= this.#open());
      if (this.ended) throw this.ended as Error;
      connection.worker.setBusy(true);
      return await send(connection);
    } catch (error) {
      // A module that has trapped, as it does when its memory runs out, is in no known state.
      if (!this.#connection || (error as Error).name === 'RuntimeError') this.#end(error as Error);
      throw error;
    } finally {
      signal?.removeEventListener('abort', giveUp);
      this.#calls.delete(call);
      this.#connection?.worker.setBusy(this.load > 0);
      if (this.load === 0) this.#idleTimer = later(this.patience, () => this.#endIfUnwanted());
    }
  }

  async #open(): Promise<Connection> {
    this.#connection = await Connection.open((error) => this.#end(error));
    if (this.ended) this.#connection.close(this.ended);
    return this.#connection;
  }

  #endIfUnwanted(): void {
    const isUnwanted = this.#keptCount === 0 && [...this.#calls].every(({ signal }) => signal?.aborted);
    if (isUnwanted) this.#end(new Error('The worker is no longer needed.'));
  }

  #end(reason: Error): void {
    this.ended ??= reason;
    this.#connection?.close(reason);
  }
}
