/** Whether buildings and trees are drawn in 3D. */

import { computed, effect, signal } from '@preact/signals';
import type { Point } from 'maplibre-gl';
import type { Taker } from 'shadecast';
import type { BuildingLayer } from 'shadecast/town';
import { isPlainHours, mode } from '../../model/question/mode';
import { buildingFiles } from '../../model/scene/buildings';
import { models } from '../../model/scene/models';
import { planned } from '../../model/scene/planned';
import { showing } from '../../model/scene/proposal';
import { hasTrees } from '../../model/scene/trees';
import { basemap } from '../../model/view/basemap';
import { drawsSolids, isNear, wallsShown } from '../../model/view/view';
import { hasMapBuildings } from './lazy';
import { flatTown } from './stored';

/** The layer of 3D buildings, while it is on the map. */
export const townLayer = signal<BuildingLayer | null>(null);

/** The wall, roof or crown at a point of the screen, while walls are in view. */
export const faceAt = ({ x, y }: Point) => (wallsShown.value ? townLayer.value?.pick(x, y) : undefined);

/** What hides the sun and is being pointed at. */
export const pointedTaker = signal<Taker | null>(null);

const hasFiles = computed(() => buildingFiles.value.length + models.value.length > 0);
const hasTown = computed(() => hasFiles.value || hasMapBuildings.value || planned.value.length > 0 || hasTrees.value);

// Walls can show one moment's light, and plain hours. Other measures lie on the ground and the roofs.
effect(() => {
  const suitsWalls = mode.value === 'shade' || (isPlainHours.value && showing.value !== 'difference');
  drawsSolids.value = hasTown.value && !flatTown.value && suitsWalls;
});

/** From above, roofs are drawn where no basemap has them, unless they would hide a measure. */
export const townShown = computed(() => {
  const roofsLack = !basemap.value || hasFiles.value;
  const isPlain = mode.value === 'shade' && showing.value !== 'difference';
  return wallsShown.value || (drawsSolids.value && isNear.value && isPlain && roofsLack);
});
