import type * as Bindings from '../../wasm/shadecast_files.js';
import { asError, wasmInput } from '../core/wasm.js';

/** A file's content. A `File` brings its name; in Node, `fs.openAsBlob` and `fs.readFile` both give one. */
export type FileData = Blob | Uint8Array | ArrayBuffer;

let loading: Promise<typeof Bindings> | undefined;

async function load(wasmUrl?: string | URL): Promise<typeof Bindings> {
  const bindings = await import('../../wasm/shadecast_files.js');
  const own = () => wasmInput(new URL('../../wasm/shadecast_files_bg.wasm', import.meta.url));
  await bindings.default({ module_or_path: wasmUrl ?? own() });
  return bindings;
}

/** @internal The module that reads and writes files, which is fetched when it is first needed. */
export function fileReaders(wasmUrl?: string | URL): Promise<typeof Bindings> {
  return (loading ??= load(wasmUrl).catch((cause: unknown) => {
    loading = undefined;
    throw new Error(`Shadecast's file readers did not load: ${asError(cause).message}`, { cause });
  }));
}

/** Loads the file readers ahead of their first use, or `shadecast_files_bg.wasm` from an address of your own. */
export async function initFiles(wasmUrl?: string | URL): Promise<void> {
  await fileReaders(wasmUrl);
}

/** @internal */
export const nameOf = (file: FileData, otherwise = 'the file'): string => (file as File).name || otherwise;

/** @internal Refuses, before reading it, what is larger than `limit` megabytes. */
export async function bytesOf(file: FileData, limit: number): Promise<Uint8Array> {
  if ((file instanceof Blob ? file.size : file.byteLength) > limit * 1e6) {
    throw new RangeError(`Cannot read ${nameOf(file)}: it is larger than ${limit.toLocaleString('en')} MB.`);
  }
  return file instanceof Uint8Array ? file : new Uint8Array(file instanceof Blob ? await file.arrayBuffer() : file);
}

/** @internal The error of a reader, with the name of its file. */
export function unreadable(file: FileData, cause: unknown): Error {
  return new Error(`Cannot read ${nameOf(file)}: ${asError(cause).message}.`, { cause });
}
