/** Layers for Leaflet 1.9. They call only the map that they are given, so this imports on a server too. */

export type * from '../core/layer-types.js';
export { MarkerLayer, type MarkerLayerOptions } from './marker-layer.js';
export { ShadeLayer, type ShadeLayerOptions } from './shade-layer.js';
