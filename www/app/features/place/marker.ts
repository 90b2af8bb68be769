import { computed, effect } from '@preact/signals';
import { MarkerLayer } from 'shadecast/maplibre';
import type { ShadedMap } from '../../kit/map/context';
import { pin, pinLeftOut } from '../../model/question/pin';

/**
 * The pin goes through the same pipeline as markers do, so it is in recordings and stands on the 3D ground. It gives
 * way while `isPainted`, which reads signals, says that it is painted on a building instead.
 */
export function followPin({ map, shade }: ShadedMap, isPainted: () => boolean): void {
  const layer = new MarkerLayer(shade, { id: 'pin', sunState: false, color: '#2f5bea', size: 16, highContrast: true });
  const shown = computed(() => pin.value !== null && !pinLeftOut.value && !isPainted());
  effect(() => void (pin.value && layer.setPoints({ lng: [pin.value.lng], lat: [pin.value.lat] })));
  effect(() => void (shown.value ? layer.addTo(map) : layer.remove()));
}
