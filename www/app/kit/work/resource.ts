import { effect, signal, type ReadonlySignal } from '@preact/signals';
import { reasonOf } from '../text/problems';

export interface Resource<T> {
  /** While `pending`, this is the answer to the question before. */
  value?: T;
  problem?: string;
  /** What was thrown, if there is a problem. */
  error?: unknown;
  pending?: boolean;
}

/**
 * The answer to a slow question that depends on signals. `ask` runs again whenever a signal that it read at once
 * changes, and returns nothing if there is no question. Only the newest answer counts.
 *
 * While an answer is pending, the answer before stands in for it, unless that was about another `subject`.
 */
export function resource<T>(
  ask: (signal: AbortSignal) => Promise<T> | false | null | undefined,
  subject?: ReadonlySignal<unknown>,
): ReadonlySignal<Resource<T>> {
  const state = signal<Resource<T>>({});
  let lastSubject: unknown;
  effect(() => {
    const standIn = subject?.value === lastSubject ? state.peek().value : undefined;
    lastSubject = subject?.value;
    const cancel = new AbortController();
    const answer = ask(cancel.signal);
    if (!answer) return void (state.value = {});
    state.value = { value: standIn, pending: true };
    void answer
      .then(
        (value) => ({ value }),
        (error: unknown) => ({ problem: reasonOf(error), error }),
      )
      .then((outcome) => cancel.signal.aborted || (state.value = outcome));
    return () => cancel.abort();
  });
  return state;
}

/** The answer to the question as it stands now, once there is one; nothing if it fails or is no longer asked. */
export function freshAnswer<T>(state: ReadonlySignal<Resource<T>>): Promise<T | undefined> {
  return new Promise((resolve) => {
    effect(function () {
      if (state.value.pending) return;
      resolve(state.value.value);
      this.dispose();
    });
  });
}
