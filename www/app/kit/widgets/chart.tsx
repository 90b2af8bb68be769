import type { TargetedMouseEvent } from 'preact';

/** Where in an element a click fell, as shares of its width and height from 0 up to, but not including, 1. */
export function pointIn({ currentTarget, clientX, clientY }: TargetedMouseEvent<Element>): { x: number; y: number } {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  const share = (value: number) => Math.min(Math.max(value, 0), 0.9999);
  return { x: share((clientX - left) / width), y: share((clientY - top) / height) };
}

/** A chart's legend: the text for each class of fill. */
export function Key({ entries }: { entries: Record<string, string> }) {
  return (
    <ul class="key">
      {Object.entries(entries).map(([fill, text]) => (
        <li key={fill}>
          <svg class="chart" viewBox="0 0 12 12" aria-hidden="true">
            <rect class={fill} width="12" height="12" rx="3" />
          </svg>
          {text}
        </li>
      ))}
    </ul>
  );
}
