import type { Map as MapLibreMap } from 'maplibre-gl';
import { centre, reveal } from '../../kit/map/frame';
import type { Position } from '../../kit/map/position';
import { setPin } from '../../model/question/pin';
import { PLACE_ZOOM } from '../../model/view/view';
import { panel } from '../../model/view/workspace';
import type { Found } from './photon';

export type Destination = Position & Pick<Found, 'bounds'>;

/** Shows a place and pins it. It jumps: a flight would fetch terrain all along the way. */
export function goTo(map: MapLibreMap, { lng, lat, bounds }: Destination, name?: string): void {
  // The panel that is about to open leaves half of a phone's map, and two thirds of a wider one.
  const [across, down] = innerWidth < 720 ? [0, innerHeight / 4] : [innerWidth / 6, 0];
  const padding = { left: across, right: across, top: down, bottom: down };
  // Someone who looks at a street, and searches for a place in it, stays as close.
  const usual = map.getBounds().contains({ lng, lat }) ? Math.max(map.getZoom(), PLACE_ZOOM) : PLACE_ZOOM;
  const zoom = (bounds && map.cameraForBounds(bounds, { maxZoom: 15, padding })?.zoom) ?? usual;
  map.jumpTo({ center: { lng, lat }, zoom });
  setPin({ lng, lat, name });
  panel.value = 'place';
  if (bounds) centre(map, { lng, lat });
  else reveal(map, { lng, lat });
}
