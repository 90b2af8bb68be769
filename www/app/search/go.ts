import type { Map as MapLibreMap } from 'maplibre-gl';
import { reveal } from '../map/frame';
import { panel, pin, type Position } from '../state/store';
import type { Found } from './photon';

const CLOSE_ZOOM = 13;

/** Shows a place and pins it. It jumps: a flight would fetch terrain all along the way. */
export function goTo(map: MapLibreMap, { lng, lat, bounds }: Position & Pick<Found, 'bounds'>): void {
  const zoom = bounds ? (map.cameraForBounds(bounds, { maxZoom: 15 })?.zoom ?? CLOSE_ZOOM) : CLOSE_ZOOM;
  map.jumpTo({ center: { lng, lat }, zoom });
  pin.value = { lng, lat };
  panel.value = 'place';
  reveal(map, { lng, lat });
}
