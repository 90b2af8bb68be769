/** 3D models, and where each stands. */

import { signal, type Signal } from '@preact/signals';
import type { Terrain } from 'shadecast';
import type { Model, ModelOptions } from 'shadecast/town';
import type { Files } from '../../kit/state/parts';
import { onDemand } from '../../kit/work/on-demand';
import { reused } from './reuse';

export interface ModelFile {
  /** The model, and then the buffers that it names. */
  files: Files;
  /** For CityJSON that names none. */
  crs: Signal<string>;
  /** From here to `up`, the fields place a glTF or OBJ model, which has no place of its own. */
  lng: Signal<number>;
  lat: Signal<number>;
  turn: Signal<number>;
  raise: Signal<number>;
  /** Metres in a unit, or null to go by its file or its size. */
  scale: Signal<number | null>;
  up: Signal<'y' | 'z'>;
  /** The model stands already. If not, it is part of the proposal. */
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

export function readPlaced(files: Files, placing: ModelOptions, terrain: Terrain, signal?: AbortSignal) {
  return reused<Model>(files, terrain, placing, async () => {
    const { readModel } = await onDemand(import('shadecast/town'), 'buildings and trees');
    return readModel(files, { ...placing, terrain, signal });
  });
}
