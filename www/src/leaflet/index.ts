/** The shade layer for Leaflet 1.9. It calls only the map that it is given, so it imports on a server too. */

export type { HoursPeriod, HoursScale } from '../core/hours.js';
export type { Relief, ShadeEvents, ShadeProgress, ShadeSource } from '../core/shade.js';
export { ShadeLayer, type ShadeLayerOptions } from './shade-layer.js';
