/** State that ends with what it belongs to, so that none of it reaches the next pin, route or file. */

import { batch, computed, effect, signal, type Signal } from '@preact/signals';

/** Signals that are forgotten together. Declaring a signal here is all that it takes to have it reset. */
export class OwnedState {
  readonly #usual = new Map<Signal<unknown>, unknown>();

  /** A signal that `forget` puts back to `usual`. */
  signal<Value>(usual: Value): Signal<Value> {
    const owned = signal(usual);
    this.#usual.set(owned, usual);
    return owned;
  }

  readonly forget = (): void => batch(() => this.#usual.forEach((usual, owned) => (owned.value = usual)));
}

/** Calls `forget` each time that `subject`, which reads signals, has given something and then gives nothing. */
export function whenGone(subject: () => unknown, forget: () => void): void {
  const isThere = computed(() => !!subject());
  effect(() => (isThere.value ? forget : undefined));
}
