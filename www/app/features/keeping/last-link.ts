/** The link of the last visit. */

import { effect, type ReadonlySignal } from '@preact/signals';
import { dependOn } from '../../kit/state/depend-on';
import { pin } from '../../model/question/pin';

/**
 * The view, the time and the pin are needed before the map is made, so they are in `localStorage`, which answers at
 * once.
 */
const LINK_KEY = 'shadecast.scene.link';
const LINK_DELAY_MS = 250;

/** An address without a fragment goes on where the last visit ended. Call this before the address is read. */
export function resumeAddress(): void {
  try {
    const link = localStorage.getItem(LINK_KEY);
    if (link && !location.hash) history.replaceState(null, '', `#${link}`);
  } catch {
    // Storage is blocked, which is said once there is something to lose.
  }
}

/** Keeps the link for the next visit, while there is work or a pin to come back to. */
export function keepLink(link: ReadonlySignal<string>, hasWork: ReadonlySignal<boolean>): void {
  const write = () => {
    try {
      if (hasWork.value || pin.value) localStorage.setItem(LINK_KEY, link.value);
      else localStorage.removeItem(LINK_KEY);
    } catch {
      // The address holds all of it too.
    }
  };
  effect(() => {
    dependOn(link, hasWork);
    const timer = setTimeout(write, LINK_DELAY_MS);
    return () => clearTimeout(timer);
  });
  addEventListener('pagehide', write);
}
