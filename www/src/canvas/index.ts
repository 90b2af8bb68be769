/** Layers for any map in Web Mercator. They draw in a canvas of their own, which an adapter lays over its map. */

export type * from '../layers/types.js';
export { MarkerLayer, type MarkerLayerOptions } from './marker-layer.js';
export { ShadeLayer, type MapHost, type ShadeLayerOptions } from './shade-layer.js';
export type { MapView } from './view.js';
