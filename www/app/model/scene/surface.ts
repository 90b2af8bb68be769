/** The elevation source with all that the person adds to it, as one scene which every answer shares. */

import { effect, signal, untracked } from '@preact/signals';
import {
  ask,
  buildScene,
  type AskOptions,
  type BuildOptions,
  type LayerReport,
  type Query,
  type Scene,
  type SceneLayer,
  type SceneSpec,
  type Terrain,
} from 'shadecast';
import { freshAnswer, resource } from '../../kit/work/resource';
import { drawsSolids } from '../view/view';
import { plannedFeatures } from './planned';
import { showing } from './proposal';
import { sourceTerrain } from './source';
import { fileOf, specWith } from './spec';
import { shadingThings } from './things';

/** The scene that was built last. The next one takes over its lower layers, so that their files are not read again. */
let latest: Scene | undefined;

function replaceLatest(scene?: Scene): void {
  latest?.free();
  latest = scene;
}

const shadingSpec = () =>
  specWith([...plannedFeatures.value, ...(JSON.parse(shadingThings.value) as GeoJSON.Feature[])]);

/** A file that fails is left out, and listed among the `failures`. */
async function build(spec: ReturnType<typeof specWith>, elevation: Terrain, work: BuildOptions) {
  const failures = new Map<File, unknown>();
  function onFailure(layer: SceneLayer, error: unknown) {
    const file = fileOf(layer);
    if (!file) throw error;
    failures.set(file, error);
  }
  const scene = await buildScene({ ...spec, elevation }, { earlier: latest, onFailure, ...work });
  replaceLatest(scene);
  const files = spec.layers.map(fileOf);
  const reports = new Map<File, LayerReport>();
  /** Each raster that another mostly covers, with that other. */
  const hidden = new Map<File, File>();
  for (const [index, report] of scene.layers.entries()) {
    const file = files[index];
    if (!file || !report) continue;
    reports.set(file, report);
    if (report.hiddenBy !== undefined) hidden.set(file, files[report.hiddenBy]!);
  }
  return { scene, failures, reports, hidden, hasBasemap: spec.layers.some(({ kind }) => kind === 'building-tiles') };
}

export const surface = resource((cancel) => {
  const spec = shadingSpec();
  const elevation = sourceTerrain.value;
  if (elevation && spec.layers.length > 0) return build(spec, elevation, { signal: cancel });
  replaceLatest();
  return null;
});

/** Reads a layer as part of the scene, but does not show it. It stands in for any layer of the file that it `replaces`. */
export async function tryOut(
  layer: SceneLayer,
  signal?: AbortSignal,
  replaces?: File,
  onGridding?: (share: number) => void,
): Promise<LayerReport> {
  const spec = untracked(shadingSpec);
  const layers = [...spec.layers.filter((other) => !replaces || fileOf(other) !== replaces), layer];
  const { failures, reports } = await build({ ...spec, layers }, sourceTerrain.peek()!, { signal, onGridding });
  const file = fileOf(layer)!;
  if (failures.has(file)) throw failures.get(file);
  return reports.get(file)!;
}

/** Puts a query to the scene of a spec, which takes over what it can of the map's. */
export async function askScene<const Asked extends Query>(
  spec: SceneSpec,
  query: Asked,
  options: AskOptions & BuildOptions,
) {
  await freshAnswer(surface);
  const scene = await buildScene({ ...spec, elevation: sourceTerrain.peek()! }, { ...options, earlier: latest });
  return ask(scene, query, options).finally(() => scene.free());
}

/** The spec of the scene that the map shows. */
export const shownSpec = (): SceneSpec => ({ ...shadingSpec(), before: showing.value === 'before' });

/** The ground alone, without anything that stands on it. */
export const bareGround = (): Terrain => surface.peek().value?.scene.bare ?? sourceTerrain.peek()!;

/** The surface on the map: the source, with whatever the person has laid over it. */
export const terrain = signal<Terrain | null>(null);
/** The 3D ground: the surface, but without buildings where they are drawn as solids or by the basemap. */
export const raisedTerrain = signal<Terrain | null>(null);

effect(() => {
  const { value, pending } = surface.value;
  if (pending && terrain.peek()) return;
  const side = showing.value === 'before' ? 'before' : 'after';
  const shown = value?.scene[side];
  const raised = value?.hasBasemap || drawsSolids.value ? value?.scene.backdrop[side] : shown;
  [terrain.value, raisedTerrain.value] = [shown ?? sourceTerrain.value, raised ?? sourceTerrain.value];
});
