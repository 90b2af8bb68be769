/** The wasm module that finds answers in numbers. Showing shade needs none of it. */

import type * as Bindings from '../../wasm/shadecast_answers.js';
import { asError } from './errors.js';
import { compile, type WasmSource } from './wasm.js';

let loading: Promise<WebAssembly.Module> | undefined;
let loaded: typeof Bindings | undefined;

async function load(source?: WasmSource): Promise<WebAssembly.Module> {
  const [bindings, module] = await Promise.all([
    import('../../wasm/shadecast_answers.js'),
    compile(source ?? new URL('../../wasm/shadecast_answers_bg.wasm', import.meta.url)),
  ]);
  await bindings.default({ module_or_path: module });
  loaded = bindings;
  return module;
}

/** @internal Loads it into this thread, once. Every job does so in the page and in its worker. */
export function answersModule(source?: WasmSource): Promise<WebAssembly.Module> {
  return (loading ??= load(source).catch((cause: unknown) => {
    loading = undefined;
    const error = new Error(`Shadecast's module of answers did not load: ${asError(cause).message}`, { cause });
    throw Object.assign(error, { code: 'answers-not-loaded' });
  }));
}

/** Loads the module of answers ahead of its first use, or `shadecast_answers_bg.wasm` from an address of your own. */
export async function initAnswers(wasmUrl?: string | URL): Promise<void> {
  await answersModule(wasmUrl);
}

/** @internal The module's exports, within a job or after one. */
export function answers(): typeof Bindings {
  if (!loaded) throw new Error("Shadecast's module of answers is not loaded yet: await initAnswers() first.");
  return loaded;
}
