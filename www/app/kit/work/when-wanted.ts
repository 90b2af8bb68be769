import { effect } from '@preact/signals';
import { notify } from './notices';

/** Calls `start`, which loads a tool's code, the first time that `isWanted` reads signals that say so. */
export function whenWanted(isWanted: () => unknown, start: () => Promise<void>): void {
  effect(function () {
    if (!isWanted()) return;
    this.dispose();
    start().catch((cause: unknown) =>
      notify('tool', 'This tool did not load. Check the connection, and reload the page.', { cause }),
    );
  });
}
