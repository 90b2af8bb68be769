import { computed, signal } from '@preact/signals';
import { addProtocol, removeProtocol, type ExpressionSpecification } from 'maplibre-gl';
import { groundOf, type Ground } from 'shadecast/maplibre';
import type { ShadedMap } from '../../kit/map/context';
import { GLOBE_ZOOMS } from '../../kit/map/frame';
import { onEachStyle } from '../../kit/map/style';
import { dependOn } from '../../kit/state/depend-on';
import { mode } from '../../model/question/mode';
import { raisedTerrain } from '../../model/scene/surface';
import { dark } from '../../model/settings/preferences';
import { terrain3d } from '../../model/view/view';
import { globe, plainShade } from './choices';

const SOURCE = 'shadecast-ground';
const GLOBE: ExpressionSpecification = [
  'interpolate',
  ['linear'],
  ['zoom'],
  GLOBE_ZOOMS.round,
  'vertical-perspective',
  GLOBE_ZOOMS.flat,
  'mercator',
];
const SKY = {
  light: { 'sky-color': '#9fc3e8', 'horizon-color': '#f4ecdf', 'fog-color': '#f4ecdf', 'atmosphere-blend': 0 },
  dark: { 'sky-color': '#0d1226', 'horizon-color': '#39415e', 'fog-color': '#39415e', 'atmosphere-blend': 0 },
};
/** The natural look has a sky and a haze of its own, which follow the sun. */
const ownSky = computed(() => !plainShade.value && mode.value === 'shade');

/** Raises MapLibre's ground from the same elevation as the shade, and rounds the earth, in whichever style is shown. */
export function followRelief({ map, shade }: ShadedMap): void {
  onEachStyle(map, () => {
    map.setProjection({ type: globe.value ? GLOBE : 'mercator' });
  });
  onEachStyle(map, () => {
    map.setSky({ ...SKY[dark.value ? 'dark' : 'light'], 'fog-ground-blend': ownSky.value ? 1 : 0.5 });
  });

  // MapLibre never asks for a failed tile again, so the ground is made anew once the shade's tiles have come.
  const attempt = signal(0);
  let groundFailed = false;
  let shadeFailed = false;
  map.on('error', (event) => (groundFailed ||= 'sourceId' in event && event.sourceId === SOURCE));
  shade.on('idle', ({ failed }) => {
    if (groundFailed && shadeFailed && failed === 0) attempt.value++;
    shadeFailed = failed > 0;
  });

  let ground: Ground | undefined;
  onEachStyle(map, () => {
    if (map.getSource(SOURCE)) map.setTerrain(null).removeSource(SOURCE);
    ground?.free();
    const raised = terrain3d.value && raisedTerrain.value;
    dependOn(attempt);
    ground = raised ? groundOf(raised, { addProtocol, removeProtocol }) : undefined;
    groundFailed = false;
    if (ground) map.addSource(SOURCE, ground.source).setTerrain({ source: SOURCE });
  });
}
