/** Layers for MapLibre GL JS 5 and 6. */

export type * from '../layers/types.js';
export { groundOf, type Ground } from './ground.js';
export { MarkerLayer, type MarkerLayerOptions } from './marker-layer.js';
export { ShadeLayer, type ShadeLayerOptions } from './shade-layer.js';
export { SkyLayer } from './sky-layer.js';
