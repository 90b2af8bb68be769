import type { Signal } from '@preact/signals';

/** For a control, something that reads and writes like a signal. */
export const lens = <Value>(read: () => Value, write: (value: Value) => void) =>
  Object.defineProperty({}, 'value', { get: read, set: write }) as Signal<Value>;
