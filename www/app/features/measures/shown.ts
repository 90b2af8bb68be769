/** What the measure's layer has on the map. The layer itself loads when it is first wanted. */

import { computed, effect, signal } from '@preact/signals';
import type { Assumption } from 'shadecast';
import type { ShadedMap } from '../../kit/map/context';
import type { Position } from '../../kit/map/position';
import { MINUTE } from '../../kit/text/calendar';
import { notify } from '../../kit/work/notices';
import { hoursSpan } from '../../model/question/clock';
import { measure } from '../../model/question/measure';
import { isPlainHours } from '../../model/question/mode';
import { shadeOpacity, wallsShown } from '../../model/view/view';

/** The value of a cell that the sun never reaches, where a time is asked for. Unknown ground is NaN. */
export const NO_SUN = -Infinity;

export interface Shown {
  /** The values at the two ends of the colours. */
  range?: [least: number, most: number];
  /** The share of the view that has its final values. */
  done: number;
  warnings: string[];
  assumptions?: Assumption[];
  valueAt(position: Position): { value: number; final: boolean } | undefined;
}

export const NOTHING: Shown = { done: 0, warnings: [], valueAt: () => undefined };
export const shown = signal(NOTHING);

/** Whether the workers have finished a view of the present question. */
export const refinedOnce = signal(false);

/**
 * Whether the map shows the GPU's sum of hours. That sum takes moments, so it stands in until the workers' pieces are
 * final. It also stays while walls are in view, since the pieces have none.
 */
export const sketching = computed(() => isPlainHours.value && (!refinedOnce.value || wallsShown.value));

/** A measure is read against a legend, so it is more opaque than the shade. */
export const measureOpacity = computed(() => 1 - 0.4 * (1 - shadeOpacity.value));

export function followMeasure(shaded: ShadedMap): void {
  effect(
    () => void shaded.shade.setOpacity(sketching.value ? measureOpacity.value : measure.value ? 0 : shadeOpacity.value),
  );
  effect(() => {
    if (!measure.value) return void shaded.shade.setHours(null);
    // Under the workers' picture a minute's sum keeps the relief free of one moment's shadows.
    const { from, to } = sketching.value ? hoursSpan.value : { from: 0, to: MINUTE };
    shaded.shade.setHours({ from: new Date(from), to: new Date(to) });
  });
  let loading: Promise<void> | undefined;
  effect(() => {
    if (!measure.value) return;
    loading ??= import('./layer').then(
      ({ addMeasureLayer }) => addMeasureLayer(shaded),
      (cause: unknown) =>
        notify('measure', 'This map did not load. Check the connection, and reload the page.', { cause }),
    );
  });
}

/** Resolves once the view has its final values, or the measure is no longer shown. */
export function whenRefined(signal: AbortSignal): Promise<void> {
  return new Promise<void>((resolve, reject) => {
    const stop = effect(
      () => void ((!measure.value || shown.value.done === 1) && queueMicrotask(() => (stop(), resolve()))),
    );
    signal.addEventListener('abort', () => (stop(), reject(signal.reason as Error)), { once: true });
  });
}
