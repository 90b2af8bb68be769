import { signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { mapBuildings } from 'shadecast';

export const useBasemapBuildings = signal(true);
/** Where the basemap that is shown keeps its buildings, if it has any. */
export const buildingTiles = signal<ReturnType<typeof mapBuildings>>(undefined);

export function followBasemapBuildings(map: MapLibreMap): void {
  // A source that is given by its TileJSON names its tiles only once that has loaded.
  const update = () => {
    const found = mapBuildings(map);
    if (JSON.stringify(found) !== JSON.stringify(buildingTiles.peek())) buildingTiles.value = found;
  };
  map.on('style.load', update);
  map.on('sourcedata', ({ sourceDataType }) => sourceDataType === 'metadata' && update());
}
