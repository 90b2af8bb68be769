/** What the person is busy with: a panel, a tool on the map, or a recording. */

import { batch, signal } from '@preact/signals';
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
  | 'takers';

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
