/** Everything that workers do. Each export is a job: a function of one record of inputs and a `JobContext`. */

export * from './align.js';
export * from './info.js';
export * from './markers.js';
export * from './place.js';
export * from './points.js';
export * from './raster.js';
export * from './results.js';
export * from './route.js';
export * from './rows.js';
export * from './scene.js';
export * from './study.js';
export * from './surface.js';
export * from './town.js';
export * from './vectors.js';
