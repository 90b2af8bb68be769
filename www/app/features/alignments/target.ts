/** What the sun or the moon is to stand on. A link may set it before the rest of this feature has loaded. */

import { batch } from '@preact/signals';
import type { Position } from '../../kit/map/position';
import { flagField, numberField, positionField } from '../../kit/state/link-fields';
import { OwnedState } from '../../kit/state/owned';

const ofTarget = new OwnedState();

/** Choose it with `setTarget`. */
export const target = ofTarget.signal<Position | null>(null);
/** Metres above the ground, of a tower or of a summit that the data rounds off. */
export const targetHeight = ofTarget.signal(0);
/** Whether a target on the ground moves to the top nearby. */
export const targetSnaps = ofTarget.signal(true);
/** Whether the dates are sought for the pin, or the places for the day. */
export const sought = ofTarget.signal<'when' | 'where'>('when');

export const forgetTarget = ofTarget.forget;

export function setTarget({ lng, lat }: Position, height = 0): void {
  batch(() => {
    target.value = { lng, lat };
    targetHeight.value = height;
  });
}

export const TARGET_FIELDS = {
  target: positionField(target),
  tower: numberField(targetHeight, 0, 1000),
  snap: flagField(targetSnaps),
};
