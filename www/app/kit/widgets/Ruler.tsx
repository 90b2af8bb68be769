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
  /** The values that are marked on the scale. A press just beside one means that one. */
  marks: () => number[];
  onChange: (value: number) => void;
  children: ComponentChildren;
}

/** Once a drag strays this far above or below the ruler, each step takes this many pixels. */
const FINE = { beyond: 56, pixelsPerStep: 6 };
/** In pixels: how near a mark a press counts as on it, and how far a press may wobble before it is a drag. */
const REACH = { finger: { mark: 7, wobble: 4 }, mouse: { mark: 2, wobble: 0 } };

/**
 * A slider over a drawn scale. The native input serves keys and screen readers. Pointers are followed here, because a
 * day has four minutes to each pixel of a phone: moving away from the ruler while dragging slows it to single steps.
 */
export function Ruler({ name, min, max, value, valueText, leaps, unit, marks, onChange, children, ...rest }: Props) {
  const drag = useRef({ x: 0, y: 0, value: 0, wobble: 0 });
  const gear = useSignal<'idle' | 'coarse' | 'fine'>('idle');
  const clamp = (to: number) => Math.min(Math.max(to, min), max);

  function press(event: TargetedPointerEvent<HTMLDivElement>) {
    if (event.button !== 0 || !event.isPrimary) return;
    const { currentTarget: ruler, clientX: x, clientY: y } = event;
    event.preventDefault();
    ruler.setPointerCapture(event.pointerId);
    ruler.querySelector('input')!.focus({ focusVisible: false });
    const { left, width } = ruler.getBoundingClientRect();
    const pressed = min + ((x - left) / width) * (max - min);
    const pixelsTo = (mark: number) => (Math.abs(mark - pressed) / (max - min)) * width;
    const { mark, wobble } = event.pointerType === 'mouse' ? REACH.mouse : REACH.finger;
    const [near] = marks()
      .filter((each) => pixelsTo(each) <= mark)
      .sort((a, b) => pixelsTo(a) - pixelsTo(b));
    // Taking hold of the thumb does not move it.
    drag.current = { x, y, wobble, value: near ?? (pixelsTo(value) <= wobble ? value : pressed) };
    gear.value = 'coarse';
    onChange(clamp(Math.round(drag.current.value)));
  }

  function follow({ currentTarget: ruler, clientX: x, clientY: y, isPrimary }: TargetedPointerEvent<HTMLDivElement>) {
    const last = drag.current;
    if (gear.value === 'idle' || !isPrimary || Math.hypot(x - last.x, y - last.y) < last.wobble) return;
    const { top, bottom, width } = ruler.getBoundingClientRect();
    const perPixel = (max - min) / width;
    gear.value = Math.abs(y - (top + bottom) / 2) > FINE.beyond ? 'fine' : 'coarse';
    const rate = gear.value === 'fine' ? Math.min(1 / FINE.pixelsPerStep, perPixel) : perPixel;
    drag.current = { x, y, wobble: 0, value: last.value + (x - last.x) * rate };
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
      onPointerDown={press}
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
