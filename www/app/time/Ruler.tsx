import { useSignal } from '@preact/signals';
import type { ComponentChildren, TargetedKeyboardEvent, TargetedPointerEvent } from 'preact';
import { useRef } from 'preact/hooks';

interface Props {
  name: string;
  class: string;
  min: number;
  max: number;
  value: number;
  valueText: string;
  /** The steps of Shift with an arrow key, and of Page Up and Page Down. */
  leaps: [number, number];
  unit: string;
  onChange: (value: number) => void;
  children: ComponentChildren;
}

/** Once a drag strays this far above or below the ruler, each step takes this many pixels. */
const FINE = { beyond: 56, pixelsPerStep: 6 };

/**
 * A slider over a drawn scale. The native input serves keys and screen readers. Pointers are followed here, because a
 * day has four minutes to each pixel of a phone: moving away from the ruler while dragging slows it to single steps.
 */
export function Ruler({ name, min, max, value, valueText, leaps, unit, onChange, children, ...rest }: Props) {
  const drag = useRef({ x: 0, value: 0 });
  const gear = useSignal<'idle' | 'coarse' | 'fine'>('idle');
  const clamp = (to: number) => Math.min(Math.max(to, min), max);

  function follow(event: TargetedPointerEvent<HTMLDivElement>) {
    const box = event.currentTarget.getBoundingClientRect();
    const perPixel = (max - min) / box.width;
    const pressed = event.type === 'pointerdown';
    if (pressed ? event.button !== 0 : gear.value === 'idle') return;
    if (pressed) {
      event.preventDefault();
      event.currentTarget.setPointerCapture(event.pointerId);
      event.currentTarget.querySelector('input')!.focus({ focusVisible: false });
      drag.current = { x: box.left, value: min };
    }
    gear.value = Math.abs(event.clientY - (box.top + box.bottom) / 2) > FINE.beyond ? 'fine' : 'coarse';
    const rate = gear.value === 'fine' ? Math.min(1 / FINE.pixelsPerStep, perPixel) : perPixel;
    drag.current = { x: event.clientX, value: drag.current.value + (event.clientX - drag.current.x) * rate };
    onChange(clamp(Math.round(drag.current.value)));
  }

  function leap(event: TargetedKeyboardEvent<HTMLInputElement>) {
    const arrow = event.shiftKey ? leaps[0] : 0;
    const by = { ArrowLeft: -arrow, ArrowRight: arrow, PageDown: -leaps[1], PageUp: leaps[1] }[event.key];
    if (!by) return;
    event.preventDefault();
    onChange(clamp(value + by));
  }

  return (
    <div
      class={`ruler ${rest.class}`}
      style={{ '--at': (value - min) / (max - min) }}
      onPointerDown={follow}
      onPointerMove={follow}
      onLostPointerCapture={() => (gear.value = 'idle')}
    >
      <div class="scale" aria-hidden="true">
        {children}
      </div>
      <input
        type="range"
        aria-label={name}
        aria-valuetext={valueText}
        min={min}
        max={max}
        value={value}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
        onKeyDown={leap}
      />
      <div class="thumb" />
      {gear.value !== 'idle' && (
        <div class="hint">{gear.value === 'fine' ? `One ${unit} at a time` : `Slide up for single ${unit}s`}</div>
      )}
    </div>
  );
}
