/** What the person is busy with: a panel, a tool on the map, or a recording. */

import { batch, computed, effect, signal } from '@preact/signals';
import type { Point } from 'maplibre-gl';
import type { Corner, Position } from '../../kit/map/position';
import { whenGone } from '../../kit/state/owned';

/** The shell has a component for each. A feature leads to another's panel by this name alone. */
export type PanelName =
  | 'time'
  | 'settings'
  | 'data'
  | 'record'
  | 'share'
  | 'place'
  | 'align'
  | 'panorama'
  | 'markers'
  | 'marker'
  | 'columns'
  | 'encoding'
  | 'vectors'
  | 'route'
  | 'walk'
  | 'results'
  | 'building'
  | 'town'
  | 'takers'
  | 'offline';

/** A gesture on the map, and who takes its result. The tool stays in hand until `tool` is set to null. */
export type Tool = { hint: string } & (
  | {
      gesture: 'click';
      take: (at: Position, point: Point) => void;
      /** The label of the button that puts the tool down. */
      exit: 'Done' | 'Cancel';
    }
  | { gesture: 'outline'; take: (corners: Corner[]) => void }
  | { gesture: 'box' | 'lasso'; take: (pixels: [x: number, y: number][]) => void }
);

export const panel = signal<PanelName | null>(null);
/** While a tool is in hand, its bar stands in for the panel. */
export const tool = signal<Tool | null>(null);
/** While this is set the recorder drives the map. */
export const recording = signal(false);

/** The panel that the open one lies on, if it was reached from there. Closing it by Back or Escape leads there. */
const beneath = signal<{ panel: PanelName; on: PanelName[] } | null>(null);
const below = computed(() => (beneath.value?.panel === panel.value ? beneath.value.on : []));
effect(() => void (panel.value !== beneath.peek()?.panel && (beneath.value = null)));

/** Opens a panel on top of the one that is open. */
export function openOnTop(next: PanelName): void {
  const on = [...below.peek(), panel.peek() ?? []].flat();
  batch(() => ((beneath.value = { panel: next, on }), (panel.value = next)));
}

/** How many things lie over the map, one on the other. */
export const openThings = computed(
  () => Number(!!tool.value) + Number(recording.value) + Number(!!panel.value) + below.value.length,
);

export function closeTopmost(): void {
  if (tool.peek()) return void (tool.value = null);
  const [on, next = null] = [below.peek().slice(0, -1), below.peek().at(-1)];
  batch(() => ((beneath.value = next && { panel: next, on }), (panel.value = next)));
}

export function togglePanel(name: PanelName): void {
  panel.value = panel.value === name && !tool.value ? null : name;
  tool.value = null;
}

/** Puts the tool down and opens a panel, in one step. */
export function finishTool(next: PanelName): void {
  batch(() => {
    tool.value = null;
    panel.value = next;
  });
}

/** Calls `forget` each time that a panel is closed, or gives way to another. */
export const whenClosed = (name: PanelName, forget: () => void) => whenGone(() => panel.value === name, forget);
