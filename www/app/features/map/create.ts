/** The map and its shade, kept in step with the model. */

import { batch, effect } from '@preact/signals';
import { Map as MapLibreMap, setWorkerUrl } from 'maplibre-gl';
import workerUrl from 'maplibre-gl/dist/maplibre-gl-worker.mjs?url';
import { ShadeLayer } from 'shadecast/maplibre';
import type { ShadedMap } from '../../kit/map/context';
import { isInView, seenMiddle } from '../../kit/map/frame';
import { dependOn } from '../../kit/state/depend-on';
import { shownBody } from '../../model/question/mode';
import { pin, pinInView } from '../../model/question/pin';
import { time } from '../../model/question/time';
import { terrain } from '../../model/scene/surface';
import { seen, view } from '../../model/view/view';
import { BLANK_STYLE } from './basemap';
import { globe, plainShade, shadeColor } from './choices';

export function createShadedMap(): ShadedMap {
  const map = createMap();
  followView(map);
  const shade = new ShadeLayer({ date: new Date(time.value) });
  effect(() => void shade.setSource(terrain.value!));
  effect(() => void shade.setDate(new Date(time.value)));
  effect(() => void shade.setColor(shadeColor.value));
  effect(() => void shade.setBody(shownBody.value).setLook(plainShade.value ? 'plain' : 'natural'));
  return { map, shade };
}

function createMap(): MapLibreMap {
  setWorkerUrl(workerUrl);
  const { lng, lat, ...camera } = view.value;
  return new MapLibreMap({
    container: 'map',
    style: BLANK_STYLE,
    center: { lng, lat },
    ...camera,
    maxPitch: 85,
    attributionControl: false,
    boxZoom: false,
  });
}

function followView(map: MapLibreMap): void {
  map.on('moveend', () => {
    const { lng, lat } = map.getCenter().wrap();
    const rest = { lng, lat, zoom: map.getZoom(), bearing: map.getBearing(), pitch: map.getPitch() };
    batch(() => ((view.value = rest), (seen.value = { of: rest, middle: seenMiddle(map).wrap() })));
  });
  effect(() => {
    // The map answers, but these signals say when its answer may have changed.
    dependOn(view, globe);
    pinInView.value = pin.value !== null && isInView(map, pin.value);
  });
}
