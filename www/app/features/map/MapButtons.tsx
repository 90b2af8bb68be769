import { useSignal } from '@preact/signals';
import { LocateFixed, Minus, Navigation2, Plus } from 'lucide-preact';
import { useMap, useMapEvent } from '../../kit/map/context';
import { seenMiddle } from '../../kit/map/frame';
import type { Position } from '../../kit/map/position';
import { IconButton } from '../../kit/widgets/controls';
import { notify, withdraw } from '../../kit/work/notices';
import { terrain3d } from '../../model/view/view';
import { recording } from '../../model/view/workspace';

const TILT_3D = 60;

export function MapButtons({ onLocated }: { onLocated: (at: Position) => void }) {
  const { map } = useMap();
  const bearing = useSignal(map.getBearing());
  useMapEvent('rotate', () => (bearing.value = map.getBearing()));

  const zoomBy = (steps: number) => map.easeTo({ zoom: map.getZoom() + steps, around: seenMiddle(map) });

  function toggle3d() {
    terrain3d.value = !terrain3d.value;
    map.easeTo({ pitch: terrain3d.value ? Math.max(map.getPitch(), TILT_3D) : 0 });
  }

  function locate() {
    withdraw('location');
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => onLocated({ lng: coords.longitude, lat: coords.latitude }),
      (error) => {
        const remedy = error.code === error.PERMISSION_DENIED ? 'Allow this site to use it' : 'Try again outdoors';
        notify('location', `Your location is not available. ${remedy}, or search for the place.`);
      },
      { enableHighAccuracy: true, timeout: 20_000 },
    );
  }

  return (
    <div class="map-buttons" inert={recording.value}>
      <div class="card zoom">
        <IconButton icon={Plus} label="Zoom in" onClick={() => zoomBy(1)} />
        <IconButton icon={Minus} label="Zoom out" onClick={() => zoomBy(-1)} />
      </div>
      <div class="card">
        <IconButton
          icon={Navigation2}
          label="Face north"
          class="north"
          style={{ '--bearing': `${-bearing.value}deg` }}
          onClick={() => map.resetNorth()}
        />
        <button class="icon text" title="3D terrain" aria-pressed={terrain3d.value} onClick={toggle3d}>
          3D
        </button>
        <IconButton icon={LocateFixed} label="My location" onClick={locate} />
      </div>
    </div>
  );
}
