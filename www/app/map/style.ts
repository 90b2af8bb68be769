import { effect, signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';

/**
 * An effect that changes the map's style. It runs again on each new style, which starts without those changes, and not
 * while one is loading, when MapLibre would refuse them.
 */
export function onEachStyle(map: MapLibreMap, change: () => void): void {
  const styles = signal(0);
  map.on('style.load', () => styles.value++);
  effect(() => void (styles.value > 0 && map.getStyle() && change()));
}
