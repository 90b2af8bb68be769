/** What a link says of a walk. The rest of this feature loads when it is first wanted. */

import { batch, signal } from '@preact/signals';
import type { Position } from '../../kit/map/position';
import { numberField, optionField, positionField } from '../../kit/state/link-fields';
import { OwnedState, whenGone } from '../../kit/state/owned';
import { finishTool, tool } from '../../model/view/workspace';

export const walkEnd = signal<Position | null>(null);

const ofWalk = new OwnedState();
whenGone(() => walkEnd.value, ofWalk.forget);

export const walkStart = ofWalk.signal<Position | null>(null);
export const prefer = ofWalk.signal<'shade' | 'sun'>('shade');
/** In percent of the shortest way. */
export const detour = ofWalk.signal(30);
export const DETOURS = { min: 0, max: 200 };

export const WALK_FIELDS = {
  walkto: positionField(walkEnd),
  walkfrom: positionField(walkStart),
  prefer: optionField(prefer, ['shade', 'sun']),
  detour: numberField(detour, DETOURS.min, DETOURS.max),
};

/** Asks for the ends of a walk on the map, or only for its end. */
export function planWalk(from?: Position): void {
  function take({ lng, lat }: Position) {
    if (!from) return planWalk({ lng, lat });
    batch(() => {
      [walkStart.value, walkEnd.value] = [
        { lng: from.lng, lat: from.lat },
        { lng, lat },
      ];
      finishTool('walk');
    });
  }
  tool.value = {
    gesture: 'click',
    exit: 'Cancel',
    take,
    hint: from ? 'Tap where you are going.' : 'Tap where you set off.',
  };
}
