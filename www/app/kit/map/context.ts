/** How components reach the map. */

import type { MapEventType, Map as MapLibreMap } from 'maplibre-gl';
import { createContext } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import type { ShadeLayer } from 'shadecast/maplibre';

export interface ShadedMap {
  map: MapLibreMap;
  shade: ShadeLayer;
}

export const MapContext = createContext<ShadedMap | null>(null);
export const useMap = () => useContext(MapContext)!;

/** Calls `listener` on one of the map's events for as long as the component is shown. */
export function useMapEvent<T extends keyof MapEventType>(type: T, listener: (event: MapEventType[T]) => void): void {
  const { map } = useMap();
  useEffect(() => {
    const subscription = map.on(type, listener);
    return () => subscription.unsubscribe();
  });
}
