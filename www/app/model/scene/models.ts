/** 3D models, and where each stands. */

import { signal, type Signal } from '@preact/signals';
import type { SceneLayer } from 'shadecast';
import type { Files } from '../../kit/state/parts';

export interface ModelFile {
  /** The model, and then the buffers that it names. */
  files: Files;
  /** For CityJSON or IFC that names none. */
  crs: Signal<string>;
  /** IFC lies where its file says, whatever `lng` and `lat` are. */
  ownPlace: Signal<boolean>;
  /** The windows of IFC are subjects of the study. */
  windows: Signal<boolean>;
  /** From here to `up`, the fields place a model by hand. */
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
  ownPlace: signal(false),
  windows: signal(true),
  lng: signal(0),
  lat: signal(0),
  turn: signal(0),
  raise: signal(0),
  scale: signal(null),
  up: signal('y'),
  existing: signal(false),
});

export const modelLayer = (model: ModelFile): Extract<SceneLayer, { kind: 'model' }> => ({
  kind: 'model',
  source: model.files,
  proposed: !model.existing.value,
  crs: model.crs.value.trim() || undefined,
  at: model.ownPlace.value ? undefined : { lon: model.lng.value, lat: model.lat.value },
  turn: model.turn.value,
  windows: model.windows.value,
  raise: model.raise.value,
  scale: model.scale.value ?? undefined,
  up: model.up.value,
});
