import { effect, signal, type ReadonlySignal } from '@preact/signals';
import { reasonOf } from './notices';

export interface Resource<T> {
  /** While `pending`, this is the answer to the question before. */
  value?: T;
  problem?: string;
  pending?: boolean;
}

/**
 * The answer to a slow question that depends on signals. `ask` runs again whenever a signal that it read at once
 * changes, and returns nothing if there is no question. Only the newest answer counts.
 */
export function resource<T>(
  ask: (signal: AbortSignal) => Promise<T> | false | null | undefined,
): ReadonlySignal<Resource<T>> {
  const state = signal<Resource<T>>({});
  effect(() => {
    const cancel = new AbortController();
    const answer = ask(cancel.signal);
    if (!answer) return void (state.value = {});
    state.value = { value: state.peek().value, pending: true };
    void answer
      .then(
        (value) => ({ value }),
        (error: unknown) => ({ problem: reasonOf(error) }),
      )
      .then((outcome) => cancel.signal.aborted || (state.value = outcome));
    return () => cancel.abort();
  });
  return state;
}
