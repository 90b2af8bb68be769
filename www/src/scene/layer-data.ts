/** Gives each layer's data an address, by which a worker finds it and knows it again. */

import type * as Rust from '../../wasm/shadecast_answers.js';
import { nameOf, toSend, type FileData } from '../core/files.js';
import { partsOf } from '../headless/vectors.js';
import type { Weather } from '../headless/weather.js';
import type { LayerData, TerrainAddress } from '../jobs/scene.js';
import { openElevation, type ElevationOptions } from '../terrain/elevation.js';
import { absolute, Terrain } from '../terrain/terrain.js';
import type { Files, SceneLayer } from './spec.js';

/** The megabytes that one file may have. */
const LIMITS = { buildings: 500, trees: 500, drawn: 500, model: 200, weather: 100 };

const numbers = new WeakMap<object, number>();
let count = 0;

/** Data that cannot change keeps its number. Bytes and GeoJSON objects can, and get a new one each time. */
function numberOf(data: object): number {
  const number = numbers.get(data) ?? count++;
  if (data instanceof Blob || data instanceof Terrain) numbers.set(data, number);
  return number;
}

/** The last reading of each raster, which is kept however often the layers around it change. */
const readings = new WeakMap<Blob, { key: string; terrain: Promise<Terrain> }>();

/** A reading that fails with one of these codes would fail again. */
const FLAWS_OF_A_FILE = ['crs-unknown', 'unit-unknown', 'file-unreadable'];

const isData = (source: object): source is FileData => source instanceof Blob || 'byteLength' in source;

/** In Node, the file at a path. */
export async function fileAt(path: string): Promise<File> {
  return (await import('../terrain/disk.js')).fileAt(path);
}

export class Collected {
  readonly data: LayerData = { files: {}, weather: {}, warningsOfHeights: {} };
  readonly terrains: Record<TerrainAddress, Terrain> = {};

  constructor(private readonly work: Pick<ElevationOptions, 'signal' | 'onProgress'> = {}) {}

  addTerrain(terrain: Terrain, name = terrain.info.name): Rust.Source {
    const address: TerrainAddress = `terrain ${numberOf(terrain)}`;
    this.terrains[address] = terrain;
    this.data.warningsOfHeights[address] = terrain.warnings;
    return { address, name };
  }

  /** Opens rasters, and gets other files ready to send. */
  async add(layer: SceneLayer): Promise<Rust.Source> {
    const name = nameOfLayer(layer);
    switch (layer.kind) {
      case 'overlay':
      case 'heights':
      case 'canopy':
        return this.addTerrain(
          layer.source instanceof Terrain ? layer.source : await this.#open(layer.source, layer),
          name,
        );
      case 'building-tiles':
        return { address: absolute(layer.source), name };
      case 'weather':
        return isWeather(layer.source)
          ? this.#addWeather(layer.source, name)
          : this.#addFiles(layer.source, name, LIMITS.weather);
      case 'model':
        return this.#addFiles(layer.source, name, LIMITS.model, true);
      default:
        if (!Object.hasOwn(LIMITS, layer.kind)) throw new TypeError(`There is no layer of the kind \`${layer.kind}\`.`);
        return this.#addFiles(layer.source, name, LIMITS[layer.kind]);
    }
  }

  async #open(files: Files, { kind, crs, zUnit, surface }: Omit<Rust.Heights, 'source'> & { kind: string }) {
    const options = { crs, zUnit, surface, canopy: kind === 'canopy' };
    const listed = [files].flat();
    const first = listed.every((file) => file instanceof Blob) ? listed[0] : undefined;
    if (!first) return openElevation(files, { ...options, ...this.work });
    const key = JSON.stringify([options, listed.map((file) => numberOf(file as Blob))]);
    const known = readings.get(first);
    if (known?.key === key) return known.terrain;
    const terrain = openElevation(files, { ...options, ...this.work });
    const remember = () => readings.set(first, { key, terrain });
    terrain.then(remember, ({ code = '' }: { code?: string }) => FLAWS_OF_A_FILE.includes(code) && remember());
    return terrain;
  }

  #addWeather(weather: Weather, name: string): Rust.Source {
    const address = `weather ${numberOf(weather)}`;
    this.data.weather[address] = weather;
    return { address, name };
  }

  async #addFiles(source: Files | object, name: string, limit: number, isModel = false): Promise<Rust.Source> {
    const dataOf = (given: string | object) =>
      typeof given === 'string'
        ? fileAt(given)
        : Promise.resolve(isData(given) ? given : new Blob([JSON.stringify(given)]));
    const files = await partsOf(typeof source === 'string' ? source : await Promise.all([source].flat().map(dataOf)));
    const [own, ...beside] = await Promise.all(files.map((file) => toSend(file, limit, nameOf(file, name))));
    if (!own) throw new RangeError('A layer has no file.');
    if (isModel)
      beside.push(...(await (await import('../ifc/shapes.js')).shapesBeside(files[0]!, own, this.work.signal)));
    const address = `files ${files.map(numberOf).join()}`;
    this.data.files[address] = [own, ...beside];
    return { address, name };
  }
}

const isWeather = (source: Files | Weather): source is Weather => typeof source === 'object' && 'numbers' in source;

/** Answers are passed on, so a name has no folder, and no part of a URL but the host. */
export function nameOfLayer({ kind, source, name }: SceneLayer): string {
  const first: unknown = Array.isArray(source) ? source[0] : source;
  if (name) return name;
  if (first instanceof Terrain) return first.info.name;
  if (typeof first !== 'string') return nameOf(first as FileData, `the ${kind === 'drawn' ? 'drawn things' : kind}`);
  const host = /https?:\/\/(?:[^/@]*@)?([^/?#]+)/.exec(kind === 'building-tiles' ? absolute(first) : first)?.[1];
  return host ?? first.replace(/.*[\\/](?=.)/, '');
}
