/**
 * The address and the browser's history. A **step** is a place that was gone to, as by a search. Above a step's own
 * entry lies one more for each thing that is open, so that Back closes the topmost thing before it leaves the step.
 */

import { effect } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { dependOn } from '../kit/state/depend-on';
import { closeTopmost, openThings, recording } from '../model/view/workspace';
import { fragment, goToLink, revealPin, withoutDrawn } from './link';

interface Entry {
  step: number;
  /** The things that were open. */
  depth: number;
}

/** Browsers limit how often a page may replace its address. */
const WRITE_DELAY_MS = 330;

/** Nothing for an address that was pasted or followed. */
const ownEntry = () => (typeof history.state === 'object' ? (history.state as Entry | null) : null);

/** Whether the app wrote the address in this tab. */
export const isOwnAddress = () => !!ownEntry();

const newStep = (): Entry => ({ step: Math.random(), depth: 0 });

let entry = ownEntry() ?? newStep();
/** The link with which each step was left. Its lower entries have older ones. */
const left = new Map<number, string>();

const write = () => history.replaceState(entry, '', fragment.peek());

function addEntries(): void {
  if (entry.depth < openThings.peek()) write();
  while (entry.depth < openThings.peek()) {
    history.pushState((entry = { ...entry, depth: entry.depth + 1 }), '', fragment.peek());
  }
}

let isChanging = false;

/** Makes a change that the browser's Back button undoes. */
export function asNewStep(change: () => void): void {
  const before = fragment.peek();
  write();
  isChanging = true;
  change();
  isChanging = false;
  if (fragment.peek() !== before) {
    left.set(entry.step, before);
    history[entry.depth > 0 ? 'replaceState' : 'pushState']((entry = newStep()), '', fragment.peek());
  }
  addEntries();
}

function follow(map: MapLibreMap): void {
  const [from, to] = [entry, ownEntry()];
  entry = to ?? newStep();
  if (recording.peek()) {
    // A film under way is not given up, and nothing may move under it.
  } else if (entry.step !== from.step) {
    left.set(from.step, fragment.peek());
    // Going back undoes a search, and not the drawing that was done since.
    goToLink(map, to ? withoutDrawn(left.get(to.step) ?? location.hash) : location.hash);
  } else if (entry.depth < from.depth) {
    // What this entry stood for has been closed by other means.
    if (openThings.peek() === 0) history.back();
    else closeTopmost();
  }
  if (to) write();
  addEntries();
}

/** Keeps the address up to date, and follows Back, Forward and a link that is pasted over it. */
export function followAddress(map: MapLibreMap): void {
  revealPin(map);
  let timer: ReturnType<typeof setTimeout> | undefined;
  effect(() => {
    dependOn(fragment);
    timer ??= setTimeout(() => ((timer = undefined), write()), WRITE_DELAY_MS);
  });
  // An address is not the app's own until the scene has read it.
  setTimeout(() => openThings.subscribe(() => isChanging || addEntries()));
  // `hashchange` comes later than this, when the timer may have put the old address back.
  addEventListener('popstate', () => follow(map));
}
