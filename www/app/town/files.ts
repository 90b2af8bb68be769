/** Files of trees, and 3D models. */

import { signal, type Signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { openElevation, withTrees, type BuiltUp, type Terrain } from 'shadecast';
import { readModel, type Model, type ModelOptions } from 'shadecast/town';
import { codeOf } from '../data/problems';
import { withProgress } from '../state/job';
import { panel, showing, sourceTerrain } from '../state/store';
import { showBounds } from '../surface/bounds';
import { rasters, type Raster } from '../surface/rasters';
import { reused } from '../surface/reuse';
import { groundForBuildings, surface } from '../surface/surface';

type Files = [File, ...File[]];

/** GeoJSON, or a raster of heights above the ground and then its sidecars. */
export const treeFiles = signal<Files[]>([]);

/** One for all trees. Without days of its own, `leaves` follows the hemisphere. */
export const foliage = {
  trunk: signal(0.25),
  transmission: signal<[inLeaf: number, bare: number]>([0.03, 0.5]),
  leaves: signal<[from: string, to: string] | null>(null),
};

export const foliageOptions = () => ({
  trunk: foliage.trunk.value,
  transmission: foliage.transmission.value,
  leaves: foliage.leaves.value ?? undefined,
});

const canopies = new WeakMap<File, Promise<Terrain>>();

export function plant(ground: Terrain, files: Files, options: ReturnType<typeof foliageOptions>): Promise<BuiltUp> {
  const [file] = files;
  return reused(file, ground, options, async () => {
    if (/\.(geo)?jsonl?$/i.test(file.name)) return withTrees(ground, file, options);
    if (!canopies.has(file)) canopies.set(file, openElevation(files, { canopy: true }));
    const canopy = await canopies.get(file)!;
    return { ...(await withTrees(ground, canopy, options)), bounds: canopy.info.bounds };
  });
}

export async function addTrees(map: MapLibreMap, files: Files): Promise<void> {
  const ground = groundForBuildings();
  const planted = await withProgress(`Reading ${files[0].name}`, () => plant(ground, files, foliageOptions()));
  if (!planted) return;
  treeFiles.value = [...treeFiles.value.filter(([{ name }]) => name !== files[0].name), files];
  showBounds(map, planted);
}

/** Turns a raster of solid heights into a canopy. */
export async function takeAsTrees(map: MapLibreMap, raster: Raster): Promise<void> {
  await addTrees(map, raster.files);
  if (!treeFiles.value.includes(raster.files)) return;
  [rasters.value, panel.value] = [rasters.value.filter((other) => other !== raster), 'town'];
}

export interface ModelFile {
  /** The model, and then the buffers that it names. */
  files: Files;
  /** For CityJSON that names none. */
  crs: Signal<string>;
  /** The others are for glTF and OBJ. */
  lng: Signal<number>;
  lat: Signal<number>;
  turn: Signal<number>;
  raise: Signal<number>;
  /** Metres in a unit, or null to go by its file or its size. */
  scale: Signal<number | null>;
  up: Signal<'y' | 'z'>;
  /** Otherwise it is part of the proposal. */
  existing: Signal<boolean>;
}

export const models = signal<ModelFile[]>([]);

export const modelOf = (files: Files): ModelFile => ({
  files,
  crs: signal(''),
  lng: signal(0),
  lat: signal(0),
  turn: signal(0),
  raise: signal(0),
  scale: signal(null),
  up: signal('y'),
  existing: signal(false),
});

export const placingOf = ({ crs, lng, lat, turn, raise, scale, up }: ModelFile) => ({
  crs: crs.value.trim() || undefined,
  at: { lng: lng.value, lat: lat.value },
  turn: turn.value,
  raise: raise.value,
  scale: scale.value ?? undefined,
  up: up.value,
});

export const bareGround = () => surface.peek().value?.bare ?? sourceTerrain.peek()!;

export function read(files: Files, placing: ModelOptions, terrain: Terrain, signal?: AbortSignal) {
  return reused<Model>(files, terrain, placing, () => readModel(files, { ...placing, terrain, signal }));
}

/**
 * A model without a place of its own lands in the middle of the map, and one of the same name is replaced where it
 * stands. CityJSON without a usable CRS is listed all the same, so that it can be given one.
 */
export async function addModel(map: MapLibreMap, files: Files): Promise<void> {
  const older = models.value.find((other) => other.files[0].name === files[0].name);
  const added = { ...(older ?? modelOf(files)), files };
  if (!older) ({ lng: added.lng.value, lat: added.lat.value } = map.getCenter().wrap());
  // A new OBJ may say which of its axes is up.
  const up = !older && /\.obj$/i.test(files[0].name) ? undefined : added.up.value;
  const reading = withProgress(`Reading ${files[0].name}`, ({ signal }) =>
    read(files, { ...placingOf(added), up }, bareGround(), signal),
  );
  const model = await reading.catch((error: unknown) => {
    if (codeOf(error) !== 'crs-unknown') throw error;
    return null;
  });
  if (model === undefined) return;
  // A city model shows what stands, and one that is placed by hand is a design.
  if (!older) added.existing.value = model?.isLocated ?? true;
  if (model && !up) added.up.value = model.up;
  if (!added.existing.value && showing.value === 'before') showing.value = 'after';
  [models.value, panel.value] = [[...models.value.filter((other) => other !== older), added], 'town'];
  if (model?.isLocated) showBounds(map, model);
  else if (model && map.getZoom() < 16) map.jumpTo({ zoom: 17.5 });
}
