/** What belongs to an open file of features: a Shapefile's other parts, and what the person has said of it. */

import { signal, type Signal } from '@preact/signals';
import { isText, type Choices, type Files } from '../../kit/state/parts';
import { VECTORS } from '../../kit/text/names';

interface VectorFile {
  files: Files;
  layer: Signal<string | undefined>;
  crs: Signal<string | undefined>;
}

const known = new WeakMap<File, VectorFile>();

/** A file is remembered with the parts that it first comes with. */
export function vectorFile(...files: Files): VectorFile {
  if (!known.has(files[0])) known.set(files[0], { files, layer: signal(), crs: signal() });
  return known.get(files[0])!;
}

/** The members of a scene's layer. */
export function vectorSource(...given: Files) {
  const { files, layer, crs } = vectorFile(...given);
  return { source: files, layer: layer.value, crs: crs.value };
}

/** The props of its card. */
export function aboutVectors(...given: Files) {
  const { source, ...options } = vectorSource(...given);
  return { files: source, options };
}

export function vectorChoices(...files: Files): Choices {
  const { layer, crs } = vectorFile(...files);
  return VECTORS.test(files[0].name) ? { layer: [layer, isText], crs: [crs, isText] } : {};
}

/** Whether a file is the newer state of an open one. Another layer of the same file is not. */
export const replaces = (newer: File, older: File) =>
  newer.name === older.name && vectorFile(newer).layer.value === vectorFile(older).layer.value;

export const layerName = (file: File) => [file.name, vectorFile(file).layer.value].filter(Boolean).join(': ');
