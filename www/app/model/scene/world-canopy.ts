/** Meta and WRI's worldwide heights of trees, as a layer. Nothing of it is fetched until it is switched on. */

import { effect, signal } from '@preact/signals';
import { openElevation, Terrain, type SceneLayer } from 'shadecast';
import { notify } from '../../kit/work/notices';
import { config } from '../settings/config';
import { useWorldCanopy } from './trees';

const heights = signal<Terrain | null>(null);

/** Switches it off, since ground whose trees fail would be unknown. */
export function dropWorldCanopy(cause: unknown): void {
  useWorldCanopy.value = false;
  const action = { label: 'Try again', run: () => (useWorldCanopy.value = true) };
  notify('canopy', 'The worldwide trees did not load, so they cast no shade.', { cause, action });
}

effect(() => {
  const { canopy } = config.value;
  if (!useWorldCanopy.value || !canopy || heights.value) return;
  const opened = canopy.endsWith('.json') ? Terrain.open(canopy) : openElevation(canopy, { canopy: true });
  opened.then((terrain) => (heights.value = terrain), dropWorldCanopy);
});

export const worldCanopyLayer = (): SceneLayer[] =>
  useWorldCanopy.value && heights.value ? [{ kind: 'canopy', source: heights.value, offRoofs: true }] : [];
