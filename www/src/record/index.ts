/** Films and stills of a MapLibre map with its shade, made in the browser. */

export { record, still } from './record';
export type { Picture, PictureOptions, Recording, RecordOptions } from './record';
export type { Format } from './encoder';
export { LIMITS } from './limits';
export { evenlySpaced } from './times';
