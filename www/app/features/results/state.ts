/** The table of roofs, facades or streets that is on the map. The rest of this feature loads when it is first wanted. */

import { signal } from '@preact/signals';
import type { ShadedMap } from '../../kit/map/context';
import type { Position } from '../../kit/map/position';
import type { Part } from '../../kit/state/parts';
import { onDemand } from '../../kit/work/on-demand';
import { whenWanted } from '../../kit/work/when-wanted';
import { panel } from '../../model/view/workspace';
import type * as Results from './index';

export type Job = 'roofs' | 'facades' | 'streets';

/** One that the app has worked out is a file too, so that it is kept like any other. */
export const resultFile = signal<File | null>(null);

export const RESULT_PART: Part = {
  single: true,
  layers: () => (resultFile.value ? [{ files: [resultFile.value], settings: {} }] : []),
  prepare:
    ([layer]) =>
    () =>
      void (resultFile.value = layer?.files[0] ?? null),
};

export const results = signal<typeof Results | undefined>(undefined);

export const loadResults = async () =>
  (results.value = await onDemand(import('./index'), 'roofs, facades and streets'));

/** A job that the place's panel has asked for, which is begun once the code is there. */
export const wanted = signal<{ job: Job; at: Position } | null>(null);

export function followResults(shaded: ShadedMap): void {
  whenWanted(
    () => resultFile.value ?? wanted.value ?? panel.value === 'results',
    async () => (await loadResults()).showResults(shaded),
  );
}
