/** The map and its shade, kept in step with the store. */

import { effect } from '@preact/signals';
import { Map as MapLibreMap, setWorkerUrl, type MapEventType } from 'maplibre-gl';
import workerUrl from 'maplibre-gl/dist/maplibre-gl-worker.mjs?url';
import { createContext } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import { ShadeLayer, SkyLayer, type MarkerLayer } from 'shadecast/maplibre';
import { createMarkers, followPin } from '../markers/layer';
import { followMeasure } from '../measures/shown';
import { followRoute } from '../route/route';
import { followWaypoints } from '../route/waypoints';
import { openLink } from '../state/link';
import * as store from '../state/store';
import { followBasemapBuildings } from '../surface/basemap-buildings';
import { followPlanned } from '../surface/planned';
import { chooseFirstTime } from '../time/clock';
import { followTown } from '../town/lazy';
import { BLANK_STYLE, followBasemap } from './basemap';
import { followClicks } from './clicks';
import { followElevation, homeOf, openChosenElevation } from './elevation';
import { isInView } from './frame';
import { followPace } from './pace';
import { followRelief } from './relief';

export interface Scene {
  map: MapLibreMap;
  shade: ShadeLayer;
  markers: MarkerLayer;
}

export const SceneContext = createContext<Scene | null>(null);
export const useScene = () => useContext(SceneContext)!;

/** Calls `listener` on one of the map's events for as long as the component is shown. */
export function useMapEvent<T extends keyof MapEventType>(type: T, listener: (event: MapEventType[T]) => void): void {
  const { map } = useScene();
  useEffect(() => {
    const subscription = map.on(type, listener);
    return () => subscription.unsubscribe();
  });
}

/** Opens what the address asks for. Fields that it lacks get a first value that shows something. */
export async function createScene(): Promise<Scene> {
  const linked = openLink(location.hash);
  const terrain = await openChosenElevation();
  store.sourceTerrain.value = terrain;
  if (!linked.has('map')) {
    store.view.value = { ...store.view.value, ...homeOf(terrain) };
    // A time without an offset is that of the place, which is known only now.
    openLink(location.hash);
  }
  if (!linked.has('t')) chooseFirstTime();

  const map = createMap();
  const shade = new ShadeLayer({ date: new Date(store.time.value) });
  const scene = { map, shade, markers: createMarkers(map, shade) };

  effect(() => void shade.setSource(store.terrain.value!));
  effect(() => void shade.setDate(new Date(store.time.value)));
  effect(() => void shade.setColor(store.shadeColor.value));
  effect(() => void shade.setBody(store.shownBody.value).setLook(store.plainShade.value ? 'plain' : 'natural'));
  followMeasure(scene);
  followView(map);
  followBasemap(scene);
  followElevation(scene);
  followRelief(scene);
  followPace(scene);
  // In this order they are put back on each new style.
  shade.addTo(map);
  new SkyLayer(shade).addTo(map);
  followRoute(map);
  followWaypoints(map, shade);
  followPlanned(map);
  followBasemapBuildings(scene);
  followClicks(scene);
  followPin(map, shade);
  followTown(scene);
  return scene;
}

function createMap(): MapLibreMap {
  setWorkerUrl(workerUrl);
  const { lng, lat, ...camera } = store.view.value;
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
    store.view.value = { lng, lat, zoom: map.getZoom(), bearing: map.getBearing(), pitch: map.getPitch() };
  });
  effect(() => {
    const [pin] = [store.pin.value, store.view.value, store.globe.value];
    store.pinInView.value = pin !== null && isInView(map, pin);
  });
}
