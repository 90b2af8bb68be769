/** Before and the difference are views of a proposal. Without one they would have no switch, so they end with it. */

import { computed, effect, type ReadonlySignal } from '@preact/signals';
import { showing } from '../state/store';
import { contents } from './contents';

const PROPOSED_KINDS: unknown[] = ['building', 'tree', 'remove', 'lower', 'move'];

const hasProposal = computed(() => {
  const { drawn, layers } = contents.value;
  return (
    drawn.features.some(({ properties }) => PROPOSED_KINDS.includes(properties?.kind) && !properties!.existing) ||
    layers.some(({ kind, settings }) => kind === 'model' && !settings.existing)
  );
});

/** Until `isSceneBack`, the proposal that an address speaks of may still be on its way from the device. */
export function followProposal(isSceneBack: ReadonlySignal<boolean>): void {
  effect(() => {
    if (isSceneBack.value && showing.value !== 'after' && !hasProposal.value) showing.value = 'after';
  });
}
