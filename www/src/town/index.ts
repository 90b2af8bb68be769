/** Buildings and trees in 3D on MapLibre GL JS 5 and 6, and the readers of 3D models. */

export {
  BuildingLayer,
  type BuildingColors,
  type BuildingLayerOptions,
  type Mark,
  type Spot,
} from './building-layer.js';
export { initIfc } from '../ifc/shapes.js';
export { inModel, type ModelPlace, type ModelPoint } from './in-model.js';
export { readModel, type Model, type ModelOptions } from './model.js';
export type { Face } from './pick.js';
export { findThing, type FoundThing, type Side } from './sides.js';
