import { useSignal } from '@preact/signals';
import type { TargetedPointerEvent } from 'preact';
import type { Tool } from '../../model/view/workspace';

/** Covers the map for one drag, which draws a box or a lasso. */
export function DragGesture({ gesture, take }: Extract<Tool, { gesture: 'box' | 'lasso' }>) {
  const trail = useSignal<[number, number][]>([]);

  function outline(): [number, number][] {
    const [first, last] = [trail.value[0], trail.value.at(-1)];
    return gesture === 'box' && first && last ? [first, [last[0], first[1]], last, [first[0], last[1]]] : trail.value;
  }

  function follow({ type, currentTarget, pointerId, clientX, clientY }: TargetedPointerEvent<SVGSVGElement>) {
    if (type === 'pointerdown') currentTarget.setPointerCapture(pointerId);
    if (currentTarget.hasPointerCapture(pointerId)) trail.value = [...trail.value, [clientX, clientY]];
  }

  const finish = () => take(outline());

  return (
    <svg class="gesture" aria-hidden="true" onPointerDown={follow} onPointerMove={follow} onLostPointerCapture={finish}>
      <polygon points={outline().join(' ')} />
    </svg>
  );
}
