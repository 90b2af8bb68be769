/** Layers for MapLibre GL JS 5 and 6. */

export type { HoursPeriod, HoursScale } from '../core/hours.js';
export type { Relief, ShadeEvents, ShadeProgress, ShadeSource } from '../core/shade.js';
export { ShadeLayer, type ShadeLayerOptions } from './shade-layer.js';
