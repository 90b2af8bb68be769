/** A scene's spec as JavaScript gives it: Rust's `SceneSpec`, with the data itself in place of each address. */

import type * as Rust from '../../wasm/shadecast_answers.js';
import type { FileData } from '../core/files.js';
import type { GeoJson } from '../headless/surface.js';
import type { Weather } from '../headless/weather.js';
import type { ElevationSource, Terrain } from '../terrain/terrain.js';

/** A file, or one and then its sidecars or buffers. In Node, a text is a path. Of heights, it may be a URL, as in `openElevation`. */
export type Files = FileData | string | FileData[];

interface Sources {
  overlay: Files | Terrain;
  heights: Files | Terrain;
  canopy: Files | Terrain;
  /** A URL template, or the URL of TileJSON or of a PMTiles archive. */
  'building-tiles': string;
  buildings: Files | GeoJson;
  trees: Files | GeoJson;
  drawn: Files | GeoJson;
  model: Files;
  weather: Files | Weather;
}

type WithData<Layer> = Layer extends { kind: infer Kind extends keyof Sources }
  ? Omit<Layer, 'source'> & {
      source: Sources[Kind];
      /** What answers call it: by default, its file's name or its server's. */
      name?: string;
    }
  : never;

export type SceneLayer = WithData<Rust.Layer>;

export interface SceneSpec extends Omit<Rust.SceneSpec, 'elevation' | 'layers'> {
  /** The ground wherever no overlay has any: a saved scene's own, or else `'aws'`, if absent. */
  elevation?: Terrain | ElevationSource;
  /** All that lies or stands on it. Their order matters only among layers of one kind. */
  layers?: SceneLayer[];
}

/** A value as JSON has it: without absent members, and with each `Date` in ISO 8601. */
export function asPlainData<Value>(value: Value): Value {
  // JSON would make null of these, which stands for a default.
  function replacer(this: Record<string, unknown>, key: string, member: unknown) {
    const given = this[key];
    if (Number.isNaN(given instanceof Date ? given.getTime() : given))
      throw new RangeError(`\`${key}\` is not a number.`);
    return member === Infinity || member === -Infinity ? Math.sign(member) * Number.MAX_VALUE : member;
  }
  return JSON.parse(JSON.stringify(value, replacer)) as Value;
}
