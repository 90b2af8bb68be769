/** The names of the study's windows, gardens and roofs on the map. In 3D a window's name stands at its height. */

import { effect } from '@preact/signals';
import { Marker, type Map as MapLibreMap } from 'maplibre-gl';
import { isStudied, things, type Thing } from '../../model/scene/things';
import { isNear, wallsShown } from '../../model/view/view';
import { townLayer } from './shown';

/** A label's height, and the least room for its width, in pixels. */
const ROOM = { y: 18, x: 64 };

function positionOf({ geometry }: Thing) {
  const corners = geometry.type === 'Point' ? [geometry.coordinates] : geometry.coordinates[0]!.slice(1);
  const mean = (axis: number) => corners.reduce((sum, corner) => sum + corner[axis]!, 0) / corners.length;
  return { lng: mean(0), lat: mean(1) };
}

export function followStudyLabels(map: MapLibreMap): void {
  effect(() => {
    const walls = wallsShown.value ? townLayer.value : null;
    const labels = (isNear.value ? things.value.filter(isStudied) : []).map((thing) => {
      const { kind, name, height } = thing.properties;
      const element = Object.assign(document.createElement('span'), { className: 'study-label', ariaHidden: 'true' });
      element.dataset.name = name;
      const marker = new Marker({ element, anchor: 'left', opacityWhenCovered: 1 }).setLngLat(positionOf(thing));
      return { marker: marker.addTo(map), height: kind === 'window' ? Number(height) : 0 };
    });
    if (labels.length === 0) return;

    function place() {
      const taken: { x: number; y: number }[] = [];
      for (const { marker, height } of labels) {
        const ground = map.project(marker.getLngLat());
        const at = { ...(walls?.project(marker.getLngLat(), height) ?? { x: ground.x, y: ground.y }) };
        while (taken.some(({ x, y }) => Math.abs(x - at.x) < ROOM.x && Math.abs(y - at.y) < ROOM.y - 1))
          at.y -= ROOM.y / 3;
        taken.push(at);
        marker.setOffset([at.x - ground.x - 5, at.y - ground.y]);
      }
    }
    place();
    const subscription = map.on('render', place);
    return () => (subscription.unsubscribe(), labels.forEach(({ marker }) => marker.remove()));
  });
}
