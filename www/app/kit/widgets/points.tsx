/** What is shown of a single point on the map. */

import type { SunState } from 'shadecast/maplibre';
import { stateText } from '../text/points';

/** The point under the pointer or the keyboard's cursor, and where that is on the screen. */
export interface Pointed {
  index: number;
  x: number;
  y: number;
  state: SunState;
}

interface BadgeProps {
  state: SunState;
  /** What a lit point stands in, such as "moonlight". */
  light: string;
  /** The state is read from the picture, and has not been traced yet. */
  provisional?: boolean;
}

export function StateBadge({ state, light, provisional }: BadgeProps) {
  return (
    <span class={`badge ${state === 'sun' ? 'lit' : state}`}>
      {stateText(state, light)}
      {provisional && ', provisional'}
    </span>
  );
}

export function PointTooltip({ x, y, title, ...badge }: BadgeProps & { x: number; y: number; title: string }) {
  // The box slides along under its anchor, so that it stays on the screen at either edge.
  const translate = `${(-100 * x) / innerWidth}% ${y < 120 ? '16px' : 'calc(-100% - 14px)'}`;
  return (
    <div class="tooltip card" role="tooltip" style={{ left: x, top: y, translate }}>
      <span>{title}</span> <StateBadge {...badge} />
    </div>
  );
}
