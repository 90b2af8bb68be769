/** The pin on a wall or a roof. */

import { computed } from '@preact/signals';
import type { Point } from 'maplibre-gl';
import { groundElevations } from 'shadecast';
import type { Spot } from 'shadecast/town';
import type { Position } from '../../kit/map/position';
import { pin, setPin } from '../../model/question/pin';
import { survey } from '../../model/question/survey';
import { bareGround } from '../../model/scene/surface';
import { wallsShown } from '../../model/view/view';
import { panel } from '../../model/view/workspace';
import { faceAt } from './shown';

export function pinOnWall({ lng, lat }: Position, facing: number, height: number): void {
  setPin({ lng, lat, facing: Number(facing.toFixed(1)) }, Number(height.toFixed(1)));
}

/** Moves the pin to the wall or the roof at a point of the screen. Resolves to whether there is one. */
export async function pinOnFace(point: Point): Promise<boolean> {
  const face = faceAt(point);
  if (!face) return false;
  const { lng, lat } = face.kind === 'tree' ? face.thing : face;
  if (face.kind === 'wall') {
    // A window's height counts from the ground outside it, which on a slope is not that at the building's middle.
    const [ground = NaN] = await groundElevations(bareGround(), { lng: [lng], lat: [lat] }).catch(() => []);
    pinOnWall(face, face.azimuth, Math.max(isNaN(ground) ? face.height : face.elevation - ground, 0));
  } else setPin({ lng, lat, onTop: face.kind === 'roof' });
  panel.value = 'place';
  return true;
}

/** Where the pin is painted on a building, in place of its marker on the ground. */
export const spot = computed((): Spot | null => {
  const { place, height = 0, at } = survey.value.value ?? {};
  const kind = place?.standsOn.kind;
  if (!place || at !== pin.value || !wallsShown.value || (kind !== 'wall' && kind !== 'roof')) return null;
  return { ...place.position, elevation: place.elevation + (kind === 'wall' ? height : 0), color: '#2f5bea' };
});

export const pinIsOnFace = computed(() => spot.value !== null);
