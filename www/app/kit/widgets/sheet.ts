/** On a phone the panel is a sheet, which a finger drags between three stops. */

import { useSignal } from '@preact/signals';
import type { TargetedPointerEvent, TargetedTouchEvent } from 'preact';
import { useEffect } from 'preact/hooks';

const STOPS = ['low', 'half', 'full'] as const;

/** A drag of so many pixels leads to the next stop, and one of this share of the screen to the last. */
const DRAG = { next: 24, last: 0.45 };

/** A new `subject` lifts a sheet that is low. */
export function useSheet(subject: string) {
  const level = useSignal(1);
  useEffect(() => void (level.value ||= 1), [level, subject]);

  function onPointerDown({ currentTarget: header, clientY: from }: TargetedPointerEvent<HTMLElement>) {
    if (!header.querySelector('.grip')!.clientWidth) return;
    const { style, clientHeight } = header.parentElement!;
    const gesture = new AbortController();
    function follow({ type, clientY, pointerId }: PointerEvent) {
      const rise = type === 'pointercancel' ? 0 : from - clientY;
      const steps = Math.abs(rise) < DRAG.next ? 0 : Math.abs(rise) < DRAG.last * innerHeight ? 1 : 2;
      if (type === 'pointermove') {
        // A press that has not moved stays a click on its button.
        if (Math.abs(rise) > 4) header.setPointerCapture(pointerId);
        return void Object.assign(style, { height: `${clientHeight + rise}px`, maxHeight: '100%' });
      }
      gesture.abort();
      style.height = style.maxHeight = '';
      level.value = Math.min(Math.max(level.value + Math.sign(rise) * steps, 0), 2);
    }
    for (const type of ['pointermove', 'pointerup', 'pointercancel'] as const) addEventListener(type, follow, gesture);
  }

  /** Chromium would end a quick drag with a fling that moves nothing, and spend the next tap on stopping it. */
  function onTouchMove(event: TargetedTouchEvent<HTMLElement>) {
    if (event.currentTarget.parentElement!.style.height && event.cancelable) event.preventDefault();
  }

  return {
    stop: STOPS[level.value]!,
    handle: { onPointerDown, onTouchMove },
    next: () => (level.value = (level.value + 1) % STOPS.length),
  };
}
