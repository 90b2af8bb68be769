import { useSignal } from '@preact/signals';
import { FolderOpen, Layers, LocateFixed, Minus, Navigation2, Plus, Share2, Video } from 'lucide-preact';
import { useMapEvent, useScene } from '../map/scene';
import { goTo } from '../search/go';
import { notify, withdraw } from '../state/notices';
import { panel, recording, terrain3d } from '../state/store';
import { IconButton } from './controls';
import { togglePanel } from './Panel';

const PANELS = [
  { name: 'settings', label: 'Map', icon: Layers },
  { name: 'data', label: 'Data', icon: FolderOpen },
  { name: 'record', label: 'Record', icon: Video },
  { name: 'share', label: 'Share', icon: Share2 },
] as const;

const TILT_3D = 60;

export function PanelButtons() {
  return (
    <nav class="panel-buttons card" aria-label="Panels" inert={recording.value}>
      {PANELS.map(({ name, label, icon: Icon }) => (
        <button
          key={name}
          title={label}
          aria-label={label}
          aria-expanded={panel.value === name}
          onClick={() => togglePanel(name)}
        >
          <Icon size={20} strokeWidth={1.75} />
          <span>{label}</span>
        </button>
      ))}
    </nav>
  );
}

export function MapButtons() {
  const { map } = useScene();
  const bearing = useSignal(map.getBearing());
  useMapEvent('rotate', () => (bearing.value = map.getBearing()));

  function toggle3d() {
    terrain3d.value = !terrain3d.value;
    map.easeTo({ pitch: terrain3d.value ? Math.max(map.getPitch(), TILT_3D) : 0 });
  }

  function locate() {
    withdraw('location');
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => goTo(map, { lng: coords.longitude, lat: coords.latitude }),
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
        <IconButton icon={Plus} label="Zoom in" onClick={() => map.zoomIn()} />
        <IconButton icon={Minus} label="Zoom out" onClick={() => map.zoomOut()} />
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
