import type { WorkOptions } from '../core/work.js';

/**
 * Runs the parts of one piece of work side by side. `sizes` weigh their progress. If a part fails or the work is
 * cancelled, all of them stop.
 */
export async function inParts<Result>(
  sizes: number[],
  { signal, onProgress }: WorkOptions,
  part: (index: number, options: WorkOptions) => Promise<Result>,
): Promise<Result[]> {
  signal?.throwIfAborted();
  const parts = new AbortController();
  const stop = () => parts.abort(signal?.reason);
  signal?.addEventListener('abort', stop, { signal: parts.signal });
  const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
  const done = sizes.map(() => 0);
  const started = sizes.map((size, index) => {
    const tell = (share: number) => {
      done[index] = share * size;
      onProgress?.(sum(done) / sum(sizes));
    };
    return part(index, { signal: parts.signal, onProgress: tell });
  });
  return Promise.all(started).finally(stop);
}

/** The ranges of `size` at most that make up `count`. */
export const rangesOf = (count: number, size: number): [first: number, end: number][] =>
  Array.from({ length: count && Math.ceil(count / size) }, (_, at) => [at * size, Math.min((at + 1) * size, count)]);
