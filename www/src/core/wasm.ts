import instantiate, * as bindings from '../../wasm/shadecast.js';

export type Bindings = typeof bindings;

let loading: Promise<void> | undefined;
let loaded = false;

/** What wasm-bindgen can instantiate from. Node's `fetch` reads no files. */
export function wasmInput(url: URL): URL | Promise<Uint8Array> {
  type Node = { process?: { getBuiltinModule?(name: string): { readFile(url: URL): Promise<Uint8Array> } } };
  const files = url.protocol === 'file:' && (globalThis as Node).process?.getBuiltinModule?.('node:fs/promises');
  return files ? files.readFile(url) : url;
}

/**
 * Loads the wasm module, once. Everything asynchronous does this itself: call it only before a synchronous function
 * such as `sunPosition`, or first of all to load `shadecast_bg.wasm` from an address of your own.
 */
export function init(wasmUrl?: string | URL): Promise<void> {
  loading ??= instantiate({
    module_or_path: wasmUrl ?? wasmInput(new URL('../../wasm/shadecast_bg.wasm', import.meta.url)),
  }).then(
    () => void (loaded = true),
    (cause: unknown) => {
      loading = undefined;
      throw new Error(`Shadecast's WebAssembly module did not load: ${asError(cause).message}`, { cause });
    },
  );
  return loading;
}

/** The module's exports, once `init` has resolved. */
export function wasm(): Bindings {
  if (!loaded) throw new Error('Shadecast is not loaded yet: await init() first.');
  return bindings;
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
