/** Gives `work` a promise that is rejected when `signal` aborts. The wasm module drops its work then. */
export async function stoppable<Result>(
  signal: AbortSignal | undefined,
  work: (stop: Promise<never>) => Result | Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  let abort = (): void => {};
  const stop = new Promise<never>((_, reject) => (abort = () => reject(signal?.reason as Error)));
  signal?.addEventListener('abort', abort);
  // Rejecting it at the end frees what waits for it inside the wasm module.
  stop.catch(() => {});
  try {
    return await work(stop);
  } finally {
    signal?.removeEventListener('abort', abort);
    abort();
  }
}
