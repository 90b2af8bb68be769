import { signal } from '@preact/signals';

interface Job {
  label: string;
  /** From 0 to 1, once the work has said. */
  share?: number;
  cancel: AbortController;
}

/** Long work that the person started. It shows above the dock, whichever panel is open. */
export const jobs = signal<Job[]>([]);

/** Runs some work with a progress bar and a way to cancel it. Resolves to nothing if it is cancelled. */
export async function withProgress<T>(
  label: string,
  work: (options: { onProgress: (share: number) => void; signal: AbortSignal }) => Promise<T>,
): Promise<T | undefined> {
  const cancel = new AbortController();
  const onProgress = (share: number) => {
    jobs.value = jobs.peek().map((job) => (job.cancel === cancel ? { ...job, share } : job));
  };
  jobs.value = [...jobs.peek(), { label, cancel }];
  try {
    const result = await work({ onProgress, signal: cancel.signal });
    return cancel.signal.aborted ? undefined : result;
  } catch (error) {
    if (!cancel.signal.aborted) throw error;
  } finally {
    jobs.value = jobs.peek().filter((job) => job.cancel !== cancel);
  }
}
