import type { ReadonlySignal } from '@preact/signals';

/** Has the running effect or resource run again when these signals change, although it has no use for their values. */
export function dependOn(...signals: ReadonlySignal<unknown>[]): void {
  for (const each of signals) void each.value;
}
