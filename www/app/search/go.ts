import type { Map as MapLibreMap } from 'maplibre-gl';
import { reveal } from '../map/frame';
import { asNewStep } from '../state/link';
import { panel, PLACE_ZOOM, setPin, type Position } from '../state/store';
import type { Found } from './photon';

/** Shows a place and pins it. It jumps: a flight would fetch terrain all along the way. */
export function goTo(map: MapLibreMap, { lng, lat, bounds }: Position & Pick<Found, 'bounds'>, name?: string): void {
  const zoom = (bounds && map.cameraForBounds(bounds, { maxZoom: 15 })?.zoom) ?? PLACE_ZOOM;
  asNewStep(() => {
    map.jumpTo({ center: { lng, lat }, zoom });
    setPin({ lng, lat, name });
    panel.value = 'place';
  });
  reveal(map, { lng, lat });
}
