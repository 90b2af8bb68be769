/** What the markers put over the map: a tooltip, and a count that the keyboard steps from. */

import { useSignal } from '@preact/signals';
import { TriangleAlert } from 'lucide-preact';
import type { TargetedKeyboardEvent } from 'preact';
import { useRef } from 'preact/hooks';
import { countText } from '../../kit/text/format';
import { stateText, titleOf } from '../../kit/text/points';
import { PointTooltip } from '../../kit/widgets/points';
import { lightName } from '../../model/question/mode';
import { togglePanel } from '../../model/view/workspace';
import { answer, stateOf } from './answer';
import { countWarnings } from './doubts';
import { useMarkers } from './layer';
import { Swatch } from './Legend';
import { drawnCounts, pointed, points, showMarker } from './state';

const DIRECTIONS = { ArrowLeft: 'left', ArrowRight: 'right', ArrowUp: 'up', ArrowDown: 'down' } as const;

export function MarkerTooltip() {
  const table = points.value?.table;
  if (!pointed.value || !table) return null;
  const { index, state, x, y } = pointed.value;
  const badge = { state: stateOf(index, state), light: lightName.value, provisional: !answer.value };
  return <PointTooltip x={x} y={y} title={titleOf(table, index)} {...badge} />;
}

export function MarkerCount() {
  const markers = useMarkers();
  const said = useSignal('');
  /** Where the keys have come to. The pointer's picks arrive late, and must not move it. */
  const stepped = useRef<number | null>(null);
  if (!points.value) return null;
  const { table } = points.value;
  const { sun, shade, unknown } = answer.value?.counts ?? drawnCounts.value;

  const current = () => stepped.current ?? pointed.value?.index ?? null;
  const leave = () => (stepped.current = pointed.value = null);

  function step(event: TargetedKeyboardEvent<HTMLButtonElement>) {
    const direction = DIRECTIONS[event.key as keyof typeof DIRECTIONS];
    if (!direction) return;
    event.preventDefault();
    const index = markers.neighbour(current(), direction);
    if (index === null) return void (said.value = 'No more markers that way.');
    const state = stateOf(index, markers.sunState(index));
    stepped.current = index;
    pointed.value = { index, state, ...markers.screenPoint(index)! };
    said.value = `${titleOf(table, index)}. ${stateText(state, lightName.value)}${answer.value ? '' : ', provisional'}.`;
  }

  function open() {
    const index = current();
    if (index === null) togglePanel('markers');
    else showMarker(index);
  }

  return (
    <>
      <button class="marker-count card" onKeyDown={step} onClick={open} onBlur={leave}>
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
