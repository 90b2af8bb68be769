/** What a notebook's map gets from Python: its settings, the wasm module and tiles of heights. */

import { Terrain } from '../src/terrain/terrain.js';
import { compiledModule, wasm } from '../src/core/wasm.js';

interface State {
  /** Unix milliseconds. */
  instant: number;
  height: number;
  _setup: {
    tileJson: object;
    bounds: [west: number, south: number, east: number, north: number];
    timeZone: string;
    basemap: string | null;
    basemapCredit: string;
  };
}

type Listener = (reply: { id: string; error?: string }, buffers: DataView<ArrayBuffer>[]) => void;

/** The part of anywidget's model that is used. */
export interface Model {
  get<Key extends keyof State>(key: Key): State[Key];
  set<Key extends keyof State>(key: Key, value: State[Key]): void;
  save_changes(): void;
  on(event: 'msg:custom' | `change:${keyof State}`, listener: Listener): void;
  off(event: 'msg:custom' | `change:${keyof State}`, listener: Listener): void;
  send(request: object): void;
}

export async function openTerrain(model: Model, signal: AbortSignal): Promise<Terrain> {
  const waiting = new Map<string, Listener>();
  const hear: Listener = (reply, buffers) => waiting.get(reply.id)?.(reply, buffers);
  model.on('msg:custom', hear);
  signal.addEventListener('abort', () => model.off('msg:custom', hear));
  const ask = (tile?: number[]) =>
    new Promise<Uint8Array<ArrayBuffer>>((resolve, reject) => {
      // Every view of a widget hears every reply.
      const id = String(Math.random());
      waiting.set(id, ({ error }, [bytes]) => {
        waiting.delete(id);
        if (bytes) resolve(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength));
        else reject(new Error(error));
      });
      model.send({ id, tile });
    });
  // Named at once, before a layer can look for the module at its usual address.
  await compiledModule(ask().then((bytes) => WebAssembly.compile(bytes)));
  const description = JSON.stringify(model.get('_setup').tileJson);
  return new Terrain(await wasm().openSupplied(description, (...tile: number[]) => ask(tile)));
}
