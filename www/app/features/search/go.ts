import type { Map as MapLibreMap } from 'maplibre-gl';
import { reveal } from '../../kit/map/frame';
import type { Position } from '../../kit/map/position';
import { setPin } from '../../model/question/pin';
import { PLACE_ZOOM } from '../../model/view/view';
import { panel } from '../../model/view/workspace';
import type { Found } from './photon';

export type Destination = Position & Pick<Found, 'bounds'>;

/** Shows a place and pins it. It jumps: a flight would fetch terrain all along the way. */
export function goTo(map: MapLibreMap, { lng, lat, bounds }: Destination, name?: string): void {
  const zoom = (bounds && map.cameraForBounds(bounds, { maxZoom: 15 })?.zoom) ?? PLACE_ZOOM;
  map.jumpTo({ center: { lng, lat }, zoom });
  setPin({ lng, lat, name });
  panel.value = 'place';
  reveal(map, { lng, lat });
}
