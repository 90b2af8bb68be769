/** A scene as it is stored, in a file and on the device alike. The format is public; see docs/reference/scenes.md. */

import type { Settings } from '../../kit/state/parts';

const FORMAT = 'shadecast-scene';
/** The version rises only for a change that older releases would misread. New kinds and settings are no such change. */
const VERSION = 1;

/** The most bytes of one file in a scene. It is the limit for tables too, so only an archive of tiles can exceed it. */
export const MAX_FILE = 1500e6;

/** Something that was opened, or a setting that stands alone. `Ref` is a `File`, or else a reference to a file. */
export interface Layer<Ref = File> {
  kind: string;
  files: Ref[];
  settings: Settings;
}

export interface Contents<Ref = File> {
  drawn: GeoJSON.FeatureCollection;
  layers: Layer<Ref>[];
}

export interface FileRef {
  name: string;
  /** A member of the scene's archive, or a key in the device's database. */
  path: string;
}

export interface Manifest extends Contents<FileRef> {
  format: typeof FORMAT;
  version: number;
  /** The fields of a share link but `drawn`: the view, the time, the pin and the map's settings. */
  link?: string;
}

export const NOTHING: Contents = { drawn: { type: 'FeatureCollection', features: [] }, layers: [] };

export const unreadable = (reason: string) => Object.assign(new Error(reason), { code: 'scene-unreadable' });

export const damaged = () => unreadable('It is damaged, or is no scene. Ask for it again.');

export function manifestOf({ drawn, layers }: Contents, pathOf: (file: File) => string): Manifest {
  const refer = (layer: Layer) => ({
    ...layer,
    files: layer.files.map((file) => ({ name: file.name, path: pathOf(file) })),
  });
  return { format: FORMAT, version: VERSION, drawn, layers: layers.map(refer) };
}

const isObject = (value: unknown): value is Settings => typeof value === 'object' && value !== null;
const isListOf = (list: unknown, test: (item: Settings) => boolean) =>
  Array.isArray(list) && list.every((item) => isObject(item) && test(item));

/** Throws, in words for the person, on what this release cannot open. */
export function checkManifest(value: unknown): Manifest {
  if (!isObject(value) || value.format !== FORMAT || typeof value.version !== 'number') throw damaged();
  if (value.version > VERSION) throw unreadable('It was saved by a newer Shadecast. Open it there.');
  const isFile = ({ name, path }: Settings) => typeof name === 'string' && typeof path === 'string';
  const isLayer = ({ kind, files, settings }: Settings) =>
    typeof kind === 'string' && isListOf(files, isFile) && isObject(settings);
  const isSound =
    isListOf(value.layers, isLayer) && isObject(value.drawn) && isListOf(value.drawn.features, () => true);
  if (!isSound || !['string', 'undefined'].includes(typeof value.link)) throw damaged();
  return value as unknown as Manifest;
}

export async function contentsOf(
  { drawn, layers }: Manifest,
  fileAt: (ref: FileRef) => Promise<File>,
): Promise<Contents> {
  const resolve = async (layer: Layer<FileRef>) => ({ ...layer, files: await Promise.all(layer.files.map(fileAt)) });
  return { drawn, layers: await Promise.all(layers.map(resolve)) };
}
