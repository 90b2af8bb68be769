/** The proposal: whatever is drawn or placed, and does not stand already. */

import { computed, effect, signal, type ReadonlySignal } from '@preact/signals';
import { optionField } from '../../kit/state/link-fields';
import { models } from './models';
import { planned } from './planned';
import { isChange, things, type Thing } from './things';

/** Which side of the proposal the map and the answers are of. The difference lies over what comes after. */
export const showing = signal<'before' | 'after' | 'difference'>('after');

/** Call this after adding to the proposal, which would not show on the map of before. */
export function showProposal(): void {
  if (showing.value === 'before') showing.value = 'after';
}

const isProposed = (thing: Thing) =>
  (isChange(thing) || thing.properties.kind === 'tree') && !thing.properties.existing;

const hasProposal = computed(
  () =>
    planned.value.some(({ more }) => !more.value.existing) ||
    things.value.some(isProposed) ||
    models.value.some(({ existing }) => !existing.value),
);

/**
 * Before and the difference have no switch without a proposal, so they end with it. Until `isSceneBack`, the proposal
 * that an address speaks of may still be on its way from the device.
 */
export function followProposal(isSceneBack: ReadonlySignal<boolean>): void {
  effect(() => {
    if (isSceneBack.value && showing.value !== 'after' && !hasProposal.value) showing.value = 'after';
  });
}

export const PROPOSAL_FIELDS = { show: optionField(showing, ['before', 'after', 'difference']) };
