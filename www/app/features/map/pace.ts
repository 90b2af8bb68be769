import { effect, signal } from '@preact/signals';
import type { ShadedMap } from '../../kit/map/context';
import { mode } from '../../model/question/mode';
import { time } from '../../model/question/time';
import { highQuality } from '../../model/settings/preferences';
import { recording } from '../../model/view/workspace';

/** Shade pixels to a CSS pixel, best first. Above 1.5, a soft edge gains little from a retina screen. */
const RATIOS = [Infinity, 1.5, 1, 0.7, 0.5];
const FRAME_MS = { slow: 45, quick: 18 };
/** How many slow or quick frames in a row change the resolution. */
const PATIENCE = { slow: 2, quick: 60 };
const REST_MS = 200;

/** Lowers the shade's resolution while time or view move on a device that cannot keep up, and sharpens it at rest. */
export function followPace({ map, shade }: ShadedMap): void {
  const moving = signal(false);
  /** The place in RATIOS that this device last sustained. */
  const sustained = signal(0);
  let lastChange = 0;

  function changed() {
    lastChange = performance.now();
    if (moving.peek() || recording.peek() || mode.peek() !== 'shade') return;
    moving.value = true;
    let previous = lastChange;
    let slow = 0;
    let quick = 0;
    requestAnimationFrame(function measure() {
      const now = performance.now();
      slow = now - previous > FRAME_MS.slow ? slow + 1 : 0;
      quick = now - previous < FRAME_MS.quick ? quick + 1 : 0;
      if (slow >= PATIENCE.slow || quick >= PATIENCE.quick) {
        const inUse = Math.min(shade.maxPixelRatio, devicePixelRatio);
        sustained.value = slow
          ? RATIOS.findIndex((ratio) => ratio < inUse || ratio === RATIOS.at(-1))
          : Math.max(sustained.value - 1, 0);
        slow = quick = 0;
      }
      // A frame that itself took longer than the rest period is no sign of rest.
      moving.value = previous - lastChange < REST_MS;
      previous = now;
      if (moving.value) requestAnimationFrame(measure);
    });
  }

  let shown = time.peek();
  effect(() => void (time.value !== shown && ((shown = time.value), changed())));
  map.on('move', changed);
  effect(() => {
    const step = Math.max(highQuality.value ? 0 : 1, moving.value ? sustained.value : 0);
    if (!recording.value) shade.setMaxPixelRatio(RATIOS[step]!);
  });
}
