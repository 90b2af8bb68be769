/** The elevation source, which is the bottom of every scene. */

import { signal } from '@preact/signals';
import type { Terrain } from 'shadecast';

/** The source that is open: the chosen one, or the built-in sample during an outage. */
export const sourceTerrain = signal<Terrain | null>(null);

/** Set while the chosen source is not to be had. It has no cause while the source is only slow to open. */
export const outage = signal<{ cause?: unknown } | null>(null);

/** With saved areas, a source that cannot be reached still has some ground, and is not given up. */
export const hasSavedAreas = signal(false);

/** Counts the requests to open the source anew. */
export const sourceAttempts = signal(0);
/** Opens the chosen source anew, so that everything made from it is as after a fresh load. */
export const tryElevationAgain = { label: 'Try again', run: () => void sourceAttempts.value++ };

/** Counts the times that a view with failed tiles has become whole by itself, as on coming online. */
export const recoveries = signal(0);

/** An answer's error, with the outage that may be behind it and the remedy. */
export const troubleOf = (error: unknown) => ({ error, outage: outage.value, retry: tryElevationAgain });
