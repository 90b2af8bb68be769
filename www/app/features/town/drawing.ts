/** Drawing a building. This needs none of the town's code that loads on demand. */

import { batch, computed, signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import type { Corner } from '../../kit/map/position';
import { showGeoJson } from '../../kit/map/style';
import { addPlanned, planned, plannedFeatures, type Planned } from '../../model/scene/planned';
import { showProposal } from '../../model/scene/proposal';
import { wallsShown } from '../../model/view/view';
import { finishTool, tool, whenClosed } from '../../model/view/workspace';

const OUTLINE_COLOR = '#e8402a';

const lastDrawn = signal<Planned | null>(null);
whenClosed('building', () => (lastDrawn.value = null));

/** The building whose height is being asked for, while it is in the scene. */
export const edited = computed(() => planned.value.find((building) => building === lastDrawn.value));

export function drawBuilding(): void {
  const take = (corners: Corner[]) =>
    batch(() => {
      lastDrawn.value = addPlanned(corners);
      showProposal();
      finishTool('building');
    });
  tool.value = { gesture: 'outline', hint: 'Click the building’s corners, one after another.', take };
}

/** Outlines the drawn buildings on the ground, unless the outlines would show through their walls. */
export function followPlanned(map: MapLibreMap): void {
  const outlines = computed(() => (wallsShown.value ? [] : plannedFeatures.value));
  showGeoJson(map, 'planned', outlines, [
    { type: 'fill', paint: { 'fill-color': OUTLINE_COLOR, 'fill-opacity': 0.15 } },
    { type: 'line', paint: { 'line-color': OUTLINE_COLOR, 'line-width': 2 } },
  ]);
}
