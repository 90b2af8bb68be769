/** The triangles of an IFC file. A worker of their own makes them, and its end gives the memory back. */

import type { IfcOrder } from '../../wasm/shadecast_files.js';
import { asError } from '../core/errors.js';
import { bytesOf, toSend, type FileData, type SentFile } from '../core/files.js';
import { stoppable } from '../core/stop.js';
import { compile } from '../core/wasm.js';
import { connect } from '../rpc/connect.js';
import { run } from '../threads/run.js';
import { spawn } from '../threads/start.js';
import type { EngineCalls } from './engine.js';

let loading: Promise<[code: string, module: WebAssembly.Module]> | undefined;

function engine(wasmUrl?: string | URL) {
  // By its address, so that a bundle which is one file stays without it.
  const script = new URL('../../wasm/ifc-worker.js', import.meta.url).href;
  const load = () =>
    Promise.all([
      import(/* @vite-ignore */ /* webpackIgnore: true */ script).then((loaded: { default: string }) => loaded.default),
      compile(wasmUrl ?? new URL('../../wasm/ifc-lite_bg.wasm', import.meta.url)),
    ]);
  return (loading ??= load().catch((cause: unknown) => {
    loading = undefined;
    const error = new Error(`Shadecast's reader of IFC did not load: ${asError(cause).message}`, { cause });
    throw Object.assign(error, { code: 'readers-not-loaded' });
  }));
}

/** Loads the reader of IFC ahead of its first use, or `ifc-lite_bg.wasm` from an address of your own. */
export async function initIfc(wasmUrl?: string | URL): Promise<void> {
  await engine(wasmUrl);
}

async function shaped(name: string, order: IfcOrder, signal?: AbortSignal): Promise<Blob> {
  const [code, module] = await engine();
  let fail!: (cause: Error) => void;
  const crashed = new Promise<never>((_, reject) => (fail = reject));
  const worker = spawn(code, fail);
  try {
    const pieces = connect<EngineCalls, object>(worker.port, {}).shapes(module, order);
    return new Blob(await stoppable(signal, (stop) => Promise.race([pieces, crashed, stop])));
  } catch (cause) {
    signal?.throwIfAborted();
    const reason = `its geometry could not be made (${asError(cause).message}); export only the building's shell`;
    throw Object.assign(new Error(`Cannot read ${name}: ${reason}.`, { cause }), { code: 'file-unreadable' });
  } finally {
    worker.terminate();
  }
}

/** A model is read anew whenever it is moved, but its shapes stay the same. */
const known = new WeakMap<Blob, Blob>();

async function mayBeIfc(data: FileData): Promise<boolean> {
  const head = new TextDecoder().decode(await bytesOf(data.slice(0, 2000)));
  return head.startsWith('PK') || head.replaceAll('\0', '').includes('ISO-10303-21');
}

/** @internal What must go beside a model, which is `given` and ready to be sent as `file`: for IFC, its shapes. */
export async function shapesBeside(given: FileData, file: SentFile, signal?: AbortSignal): Promise<SentFile[]> {
  let shapes = known.get(given as Blob);
  if (!shapes && (await mayBeIfc(file.data))) {
    const order = await run('ifcOrder', { file }, { signal, fileSize: file.size });
    shapes = order && (await shaped(file.name, order, signal));
    if (shapes && given instanceof Blob) known.set(given, shapes);
  }
  return shapes ? [await toSend(shapes, Infinity, 'ifc-shapes')] : [];
}
