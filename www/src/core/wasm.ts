import instantiate, * as bindings from '../../wasm/shadecast.js';
import { asError } from './errors.js';
import { nodeModule } from './node.js';

export type Bindings = typeof bindings;

let loading: Promise<WebAssembly.Module> | undefined;
let loaded = false;

/** An address, or a module that has been compiled already. */
export type WasmSource = string | URL | WebAssembly.Module;

/** A compiled module can be handed to workers. Node's `fetch` reads no files. */
export async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  if (typeof source !== 'string' && !(source instanceof URL)) return source;
  const files = String(source).startsWith('file:') && nodeModule('node:fs');
  if (files) return WebAssembly.compile(await files.promises.readFile(new URL(source)));
  const response = await fetch(source);
  if (!response.ok) throw new Error(`${response.url} answered HTTP ${response.status}`);
  const isLabelled = response.headers.get('Content-Type') === 'application/wasm';
  return isLabelled ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

async function load(source?: WasmSource | Promise<WasmSource>): Promise<WebAssembly.Module> {
  const module = await compile((await source) ?? new URL('../../wasm/shadecast_bg.wasm', import.meta.url));
  await instantiate({ module_or_path: module });
  loaded = true;
  return module;
}

/** As `init`, and gives the module. */
export function compiledModule(source?: WasmSource | Promise<WasmSource>): Promise<WebAssembly.Module> {
  return (loading ??= load(source).catch((cause: unknown) => {
    loading = undefined;
    throw new Error(`Shadecast's WebAssembly module did not load: ${asError(cause).message}`, { cause });
  }));
}

/**
 * Loads the wasm module, once. Everything asynchronous does this itself: call it only before a synchronous function
 * such as `sunPosition`, or first of all to load `shadecast_bg.wasm` from an address of your own.
 */
export async function init(wasmUrl?: string | URL): Promise<void> {
  await compiledModule(wasmUrl);
}

/** The module's exports, once `init` has resolved. */
export function wasm(): Bindings {
  if (!loaded) throw new Error('Shadecast is not loaded yet: await init() first.');
  return bindings;
}
