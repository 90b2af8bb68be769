/** The public types that layers have in common, whatever the map. */

export type { HoursPeriod, HoursScale } from './hours.js';
export type { MarkerPoints } from '../core/marker-points.js';
export type {
  CategoryScale,
  LegendEntry,
  MarkerLegend,
  MarkerStyle,
  NumberScale,
  Scale,
  Shape,
} from './marker-style.js';
export type { MarkerCounts, MarkerEvents, MarkerFilter, ScreenPoint, SunState } from './markers.js';
export type { Relief, ShadeEvents, ShadeProgress, ShadeSource } from './shade.js';
