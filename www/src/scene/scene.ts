/** An elevation with its layers. Rust's `build` stacks them, in a worker. */

import type * as Rust from '../../wasm/shadecast_answers.js';
import { nameOf, toSend, type FileData } from '../core/files.js';
import type { Cancellable } from '../core/work.js';
import { madeIn } from '../terrain/remote.js';
import { Terrain } from '../terrain/terrain.js';
import { LARGE_FILE, run, type Kept, type Result } from '../threads/run.js';
import { Collected, fileAt, nameOfLayer } from './layer-data.js';
import { asPlainData, type SceneLayer, type SceneSpec } from './spec.js';

export interface BuildOptions extends Cancellable {
  /** A scene whose layers beneath the lowest change are taken over, with their tiles. Such terrains stay the same objects. */
  earlier?: Scene;
  /** Hears of each layer that cannot be read, which is then left out. Without it, such a layer is an error. */
  onFailure?: (layer: SceneLayer, error: unknown) => void;
  /** Hears the share of a point cloud that has been gridded, from 0 to 1. */
  onGridding?: (share: number) => void;
}

/** The megabytes of a saved scene that a page can hold. */
const MAX_SAVED = 1000;

type Built = Result<'scene'>;
type Part = keyof Built['parts'];

/** What the next build needs to know of a scene. */
interface Origin {
  kept: Kept<Rust.WebScene>;
  /** Its terrains by their identities in its worker. */
  terrains: Map<number, Terrain>;
  /** The addresses of the files for which it has a worker of its own. */
  largeFiles: string;
}

/** From `buildScene` or `openScene`. Put its terrains on a map, or `ask` it. */
export class Scene {
  /** What questions are put to: `after`, unless the spec says `before`. */
  readonly terrain: Terrain;
  /** All that stands today. */
  readonly before: Terrain;
  /** The same as the proposal would leave it. Without a proposal, it is `before` itself. */
  readonly after: Terrain;
  /** The elevation with its overlays. */
  readonly bare: Terrain;
  /** Either side without the buildings and trees that have shapes: the ground for a map that draws those itself. */
  readonly backdrop: { before: Terrain; after: Terrain };
  /** The elevation, and then the layers from the bottom up. */
  readonly sources: Rust.DataSource[];
  /** What is in doubt about its layers. */
  readonly warnings: Rust.Warning[];
  /** What was found in each layer of its spec, after those of a saved scene. One that was left out has nothing. */
  readonly layers: (Rust.LayerReport | undefined)[];
  /** What a saved scene says of its study. */
  readonly study: Rust.StudySettings = {};
  /** @internal */
  readonly origin: Origin;

  /** @internal `known` are the page's terrains that the worker's scene may have too. */
  constructor(built: Built, known: Map<number, Terrain>, largeFiles: string, showsBefore = false) {
    const terrains = new Map<number, Terrain>();
    const terrainOf = (part: Part): Terrain => {
      const { identity, description, isBare } = built.parts[part];
      const same = terrains.get(identity) ?? known.get(identity);
      if (same) built[part].free();
      const terrain =
        same ?? madeIn({ terrain: built[part], description }, isBare ? undefined : this.bare.handle.share());
      terrains.set(identity, terrain);
      return terrain;
    };
    this.bare = terrainOf('bare');
    this.before = terrainOf('before');
    this.after = terrainOf('after');
    this.backdrop = { before: terrainOf('backdropBefore'), after: terrainOf('backdropAfter') };
    this.terrain = showsBefore ? this.before : this.after;
    ({ sources: this.sources, warnings: this.warnings, layers: this.layers } = built.facts);
    this.origin = { kept: built.scene, terrains, largeFiles };
  }

  /** Gives up now what it keeps for `ask` and for later builds. Its terrains go on working. */
  free(): void {
    this.origin.kept.free();
  }
}

/** The scene of a spec. Rasters, buildings and trees stack as they do on the command line and in Python. */
export function buildScene(spec: SceneSpec, options: BuildOptions = {}): Promise<Scene> {
  return build(spec, [], options);
}

/**
 * Opens a `.shadecast` file that the app has saved, or GeoJSON of drawn things. In Node, a text is its path. The layers
 * of `spec` are added to its own, and the settings of `spec` replace its own.
 */
export async function openScene(
  file: FileData | string,
  spec: SceneSpec = {},
  options: BuildOptions = {},
): Promise<Scene> {
  const data = typeof file === 'string' ? await fileAt(file) : file;
  const sent = await toSend(data, MAX_SAVED, nameOf(data, 'the scene'));
  const { elevation, layers = [], ...settings } = spec;
  // Rust merges the two specs. Meanwhile, what was given is known by its index.
  const standIn = (address: string) => ({ address, name: '' });
  const beside = asPlainData({
    ...settings,
    elevation: { source: standIn(elevation ? 'given' : '') },
    layers: layers.map((layer, index) => withAddress(layer, standIn(String(index)))),
  });
  const saved = await run('savedScene', { file: sent, beside }, { signal: options.signal, fileSize: sent.size });
  const withData = (layer: Rust.Layer) => {
    const { address } = layer.source;
    const files = saved.files
      .filter((each) => each.address === address)
      .map(({ name, bytes }) => new File([bytes], name));
    const given = layers[Number(address)];
    // The worldwide canopy has no file.
    return { ...layer, source: given?.source ?? (files.length > 0 ? files : address), name: given?.name } as SceneLayer;
  };
  const merged = {
    ...saved.spec,
    elevation: elevation ?? saved.spec.elevation!.source.address,
    layers: saved.spec.layers!.map(withData),
  };
  return Object.assign(await build(merged, saved.warnings, options), { study: saved.study });
}

async function build(spec: SceneSpec, warnings: Rust.Warning[], options: BuildOptions) {
  const { earlier, onFailure, signal } = options;
  const { elevation = 'aws', layers = [], ...settings } = spec;
  const ground = elevation instanceof Terrain ? elevation : await Terrain.open(elevation, settings);
  const collected = new Collected({ signal, onProgress: options.onGridding });
  const unopened = new Map<number, unknown>();
  const addressed: Rust.Layer[] = [];
  for (const [index, layer] of layers.entries()) {
    const source = await collected.add(layer).catch((error: unknown) => {
      if (!onFailure || signal?.aborted) throw error;
      unopened.set(index, error);
      return { address: 'unopened', name: nameOfLayer(layer) };
    });
    const isWorldCanopy = layer.kind === 'canopy' && layer.source === 'canopy';
    addressed.push(withAddress(isWorldCanopy ? { ...layer, offRoofs: true } : layer, source));
  }
  const plain = asPlainData({ ...settings, elevation: { source: collected.addTerrain(ground) }, layers: addressed });

  const { data, terrains } = collected;
  const files = Object.entries(data.files).map(([address, [{ size }]]) => ({ address, size }));
  const largeFiles = String(files.flatMap(({ address, size }) => (size > LARGE_FILE ? address : [])).sort());
  // Other large files get another worker. The earlier one serves its tiles meanwhile, and then gives its memory back.
  const origin = earlier?.origin.largeFiles === largeFiles ? earlier.origin : undefined;
  const reused = origin && !origin.kept.isFreed && !origin.kept.thread.ended ? origin : undefined;
  const built = await run(
    'scene',
    { ...terrains, order: { spec: plain, warnings }, data, earlier: reused?.kept, isLenient: !!onFailure },
    { signal, fileSize: Math.max(0, ...files.map(({ size }) => size)), outlivesKept: true },
  );
  for (const { index, error, members } of built.failures) {
    onFailure?.(layers[index]!, unopened.get(index) ?? Object.assign(error as object, members));
  }
  const known = new Map([...(reused?.terrains ?? []), [built.elevation, ground]]);
  return new Scene(built, known, largeFiles, settings.before);
}

/** A layer as Rust has it, where the name is part of the source. */
function withAddress(layer: SceneLayer, source: Rust.Source): Rust.Layer {
  const addressed = { ...layer, source };
  delete addressed.name;
  return addressed;
}
