/** Work that takes a while. */

export interface Cancellable {
  /** Stops the work and its requests. The promise then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface WorkOptions extends Cancellable {
  /** Hears the share that is done, from 0 to 1. */
  onProgress?: (share: number) => void;
}

/** Milliseconds of work after which a job looks whether it is cancelled. */
const SLICE = 40;

/** @internal Calls `step`, which returns the share that is done, until it returns nothing. */
export async function inSlices(step: () => number | undefined, { signal, onProgress }: WorkOptions = {}) {
  signal?.throwIfAborted();
  let due = performance.now() + SLICE;
  for (let share = step(); share !== undefined; share = step()) {
    if (performance.now() < due) continue;
    onProgress?.(share);
    await new Promise((resolve) => setTimeout(resolve));
    signal?.throwIfAborted();
    due = performance.now() + SLICE;
  }
  onProgress?.(1);
}
