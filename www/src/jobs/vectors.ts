import type { VectorOptions } from '../../wasm/shadecast_files.js';
import type { JobContext } from './context.js';
import { withVectorFile, type SentFiles } from './vector-file.js';

type Asked = { files: SentFiles; options?: VectorOptions };

export function vectorLayers({ files, options = {} }: Asked, context: JobContext) {
  return withVectorFile(files, context, (file) => file.layers(options));
}

export function vectorInfo({ files, options = {} }: Asked, context: JobContext) {
  return withVectorFile(files, context, (file) => file.info(options));
}
