/** What the sun or the moon is to stand on. A link may set it before the rest of this feature has loaded. */

import { batch } from '@preact/signals';
import type { Position } from '../../kit/map/position';
import {
  flagField,
  numberField,
  optionalField,
  parseOption,
  positionField,
  type LinkField,
} from '../../kit/state/link-fields';
import { OwnedState } from '../../kit/state/owned';
import { panel } from '../../model/view/workspace';

const LONGEST_NAME = 200;

const ofTarget = new OwnedState();

/** Choose it with `setTarget`. */
export const target = ofTarget.signal<Position | null>(null);
/** The name by which it was found. */
export const targetName = ofTarget.signal('');
/** Metres above the ground, of a tower or of a summit that the data rounds off. */
export const targetHeight = ofTarget.signal(0);
/** Whether a target on the ground moves to the top nearby. */
export const targetSnaps = ofTarget.signal(true);
/** Whether the dates are sought for the pin, or the places for the day. */
export const sought = ofTarget.signal<'when' | 'where'>('when');

export const forgetTarget = ofTarget.forget;

export function setTarget({ lng, lat, name = '' }: Position & { name?: string }, height = 0): void {
  batch(() => {
    target.value = { lng, lat };
    targetName.value = name;
    targetHeight.value = height;
  });
}

export const TARGET_FIELDS = {
  target: positionField(target),
  tower: numberField(targetHeight, 0, 1000),
  snap: flagField(targetSnaps),
  targetname: optionalField(targetName, (text) => text.slice(0, LONGEST_NAME)),
  // A link that has this opens on the answer.
  find: {
    read: (text) => void (text !== null && (sought.value = parseOption(['when', 'where'], text))),
    write: () => (target.value && panel.value === 'align' ? sought.value : null),
  },
} satisfies Record<string, LinkField>;
