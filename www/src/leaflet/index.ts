/** Layers for Leaflet 1.9. They call only the map that they are given, so this imports on a server too. */

import type { MarkerLayer } from './marker-layer.js';
import type { ShadeLayer } from './shade-layer.js';

export type * from '../layers/types.js';
export { MarkerLayer, type MarkerLayerOptions } from './marker-layer.js';
export { ShadeLayer, type ShadeLayerOptions } from './shade-layer.js';

type Ours = ShadeLayer | MarkerLayer;

declare module 'leaflet' {
  interface Map {
    addLayer(layer: Ours): this;
    removeLayer(layer: Ours): this;
    hasLayer(layer: Ours): boolean;
  }

  // eslint-disable-next-line @typescript-eslint/no-namespace -- Leaflet's typings have it so.
  namespace Control {
    interface Layers {
      addOverlay(layer: Ours, name: string): this;
    }
  }
}
