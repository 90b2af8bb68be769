/** What the markers put over the map: a tooltip, a count that the keyboard steps from, and the selecting gestures. */

import { useSignal } from '@preact/signals';
import { TriangleAlert } from 'lucide-preact';
import type { TargetedKeyboardEvent, TargetedPointerEvent } from 'preact';
import { useScene } from '../map/scene';
import { pointedWaypoint, waypoints, waypointStates } from '../route/waypoints';
import { panel, tool, lightName } from '../state/store';
import { countText } from '../time/format';
import { togglePanel } from '../ui/Panel';
import { answer, stateOf } from './answer';
import { countWarnings } from './doubts';
import { Swatch } from './Legend';
import { StateBadge } from './MarkerPanel';
import { chosen, drawnCounts, pointed, points, selection, STATE_TEXT, titleOf } from './state';

const DIRECTIONS = { ArrowLeft: 'left', ArrowRight: 'right', ArrowUp: 'up', ArrowDown: 'down' } as const;

export function Tooltip() {
  const [at, table] = pointed.value ? [pointed.value, points.value?.table] : [pointedWaypoint.value, waypoints.value];
  if (!at || !table) return null;
  const { index, x, y } = at;
  const [state, isKnown] = pointed.value ? [stateOf(index, at.state), answer.value] : [at.state, waypointStates.value];
  // The box slides along under its anchor, so that it stays on the screen at either edge.
  const translate = `${(-100 * x) / innerWidth}% ${y < 120 ? '16px' : 'calc(-100% - 14px)'}`;
  return (
    <div class="tooltip card" role="tooltip" style={{ left: x, top: y, translate }}>
      <span>{titleOf(table, index)}</span> <StateBadge state={state} provisional={!isKnown} />
    </div>
  );
}

export function MarkerCount() {
  const { markers } = useScene();
  const said = useSignal('');
  if (!points.value) return null;
  const { table } = points.value;
  const { sun, shade, unknown } = answer.value?.counts ?? drawnCounts.value;

  function step(event: TargetedKeyboardEvent<HTMLButtonElement>) {
    const direction = DIRECTIONS[event.key as keyof typeof DIRECTIONS];
    if (!direction) return;
    event.preventDefault();
    const index = markers.neighbour(pointed.value?.index ?? null, direction);
    if (index === null) return void (said.value = 'No more markers that way.');
    const state = stateOf(index, markers.sunState(index));
    pointed.value = { index, state, ...markers.screenPoint(index)! };
    said.value = `${titleOf(table, index)}. ${STATE_TEXT[state]}${answer.value ? '' : ', provisional'}.`;
  }

  function open() {
    if (pointed.value) [chosen.value, panel.value] = [pointed.value.index, 'marker'];
    else togglePanel('markers');
  }

  return (
    <>
      <button class="marker-count card" onKeyDown={step} onClick={open} onBlur={() => (pointed.value = null)}>
        <span class="unseen">Markers:</span> <Swatch /> {countText(sun)} <span class="word">in {lightName.value}</span>{' '}
        <Swatch state="shade" /> {countText(shade)} <span class="word">in shade</span>{' '}
        {unknown > 0 && (
          <>
            <Swatch state="unknown" /> {countText(unknown)} <span class="word">unknown</span>{' '}
          </>
        )}
        {!answer.value && <span class="provisional">in view, provisional</span>}{' '}
        {countWarnings.value.length > 0 && <TriangleAlert size={14} role="img" aria-label="with warnings" />}{' '}
        <span class="keyboard-hint">Arrow keys step through them</span>
      </button>
      <p class="unseen" role="status" aria-label="Marker">
        {said}
      </p>
    </>
  );
}

/** Covers the map for one drag, which draws a box or a lasso. */
export function SelectionGesture() {
  const { markers } = useScene();
  const trail = useSignal<[number, number][]>([]);

  function outline(): [number, number][] {
    const [first, last] = [trail.value[0], trail.value.at(-1)];
    return tool.value === 'box' && first && last
      ? [first, [last[0], first[1]], last, [first[0], last[1]]]
      : trail.value;
  }

  function follow({ type, currentTarget, pointerId, clientX, clientY }: TargetedPointerEvent<SVGSVGElement>) {
    if (type === 'pointerdown') currentTarget.setPointerCapture(pointerId);
    if (currentTarget.hasPointerCapture(pointerId)) trail.value = [...trail.value, [clientX, clientY]];
  }

  function finish() {
    if (outline().length > 2) selection.value = markers.within(outline());
    [tool.value, panel.value] = [null, 'markers'];
  }

  return (
    <svg class="gesture" aria-hidden="true" onPointerDown={follow} onPointerMove={follow} onLostPointerCapture={finish}>
      <polygon points={outline().join(' ')} />
    </svg>
  );
}
