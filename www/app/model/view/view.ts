/** What the map looks at, and how. */

import { computed, signal } from '@preact/signals';
import type { Position } from '../../kit/map/position';
import {
  flagField,
  numberField,
  parseNumber,
  parsePosition,
  roundedText,
  type LinkField,
} from '../../kit/state/link-fields';

export interface View extends Position {
  zoom: number;
  bearing: number;
  pitch: number;
}

/** The zoom at which a place without an extent is shown. */
export const PLACE_ZOOM = 13;

/** Where the map last came to rest. */
export const view = signal<View>({ lng: 7.7, lat: 45.99, zoom: 11.3, bearing: 0, pitch: 0 });
/** What lay in the middle of the part that no panel covered, when the map came to rest at a view. */
export const seen = signal<{ of: View; middle: Position } | null>(null);
export const middle = computed((): Position => (seen.value?.of === view.value ? seen.value.middle : view.value));
export const terrain3d = signal(false);
export const shadeOpacity = signal(0.55);

/** Whether a house fills a few pixels. */
export const isNear = computed(() => view.value.zoom >= 13.5);
export const isTilted = computed(() => terrain3d.value || view.value.pitch > 0);

/** Whether buildings and trees are drawn as solids of their own, so that the 3D ground must leave them out. */
export const drawsSolids = signal(false);
/** Whether the walls of those solids are in view. */
export const wallsShown = computed(() => drawsSolids.value && isNear.value && isTilted.value);

export const VIEW_FIELDS = {
  map: {
    read(text) {
      if (text === null) return;
      const [zoom, lat, lng, bearing = '0', pitch = '0'] = text.split('/');
      view.value = {
        ...parsePosition(lat, lng),
        zoom: parseNumber(zoom, -2, 24),
        bearing: parseNumber(bearing, -360, 360),
        pitch: parseNumber(pitch, 0, 85),
      };
    },
    write() {
      const { zoom, lat, lng, bearing, pitch } = view.value;
      const digits = zoom > 14 ? 7 : 5;
      const tilt = bearing || pitch ? [roundedText(bearing, 1), roundedText(pitch, 1)] : [];
      return [roundedText(zoom, 2), roundedText(lat, digits), roundedText(lng, digits), ...tilt].join('/');
    },
  },
  terrain: flagField(terrain3d),
  opacity: numberField(shadeOpacity, 0, 1),
} satisfies Record<string, LinkField>;
