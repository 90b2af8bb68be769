import type * as Bindings from '../../wasm/shadecast_files.js';
import { findEnginesBeside } from './engines.js';
import { asError } from './errors.js';
import { compile, type WasmSource } from './wasm.js';
import { nodeThreads } from './node.js';

/** A file's content. A `File` brings its name; in Node, `fs.openAsBlob` and `fs.readFile` both give one. */
export type FileData = Blob | Uint8Array | ArrayBuffer;

let compiling: Promise<WebAssembly.Module> | undefined;

function notLoaded(cause: unknown): never {
  compiling = undefined;
  return readersFailed(cause);
}

/** @internal */
export function readersFailed(cause: unknown): never {
  const error = new Error(`Shadecast's file readers did not load: ${asError(cause).message}`, { cause });
  throw Object.assign(error, { code: 'readers-not-loaded' });
}

/** @internal The compiled module that reads and writes files, which is fetched when it is first needed. */
export function readersModule(source?: WasmSource): Promise<WebAssembly.Module> {
  const own = () => new URL('../../wasm/shadecast_files_bg.wasm', import.meta.url);
  return (compiling ??= compile(source ?? own()).catch(notLoaded));
}

/** @internal This thread's instance of that module. */
export async function fileReaders(source?: WasmSource): Promise<typeof Bindings> {
  const script = import('../../wasm/shadecast_files.js').catch(notLoaded);
  const [bindings, module] = await Promise.all([script, readersModule(source)]);
  await bindings.default({ module_or_path: module });
  return bindings;
}

/** Loads the file readers ahead of their first use, or `shadecast_files_bg.wasm` from an address of your own. */
export async function initFiles(wasmUrl?: string | URL): Promise<void> {
  if (wasmUrl) findEnginesBeside(wasmUrl);
  await fileReaders(wasmUrl);
}

/** @internal */
export const nameOf = (file: FileData, otherwise = 'the file'): string => (file as File).name || otherwise;

/** @internal A file on its way to a worker. */
export interface SentFile {
  name: string;
  size: number;
  data: FileData;
}

/** @internal Refuses, before reading it, what is larger than `limit` megabytes. */
export async function toSend(file: FileData, limit: number, name = nameOf(file)): Promise<SentFile> {
  const size = file instanceof Blob ? file.size : file.byteLength;
  if (size > limit * 1e6) {
    const error = new RangeError(`Cannot read ${name}: it is larger than ${limit.toLocaleString('en')} MB.`);
    throw Object.assign(error, { code: 'file-too-large', limit });
  }
  // Node cannot send a blob that stands for a file on disk.
  return { name, size, data: nodeThreads() ? await bytesOf(file) : file };
}

/** @internal */
export async function bytesOf(file: FileData): Promise<Uint8Array> {
  return file instanceof Uint8Array ? file : new Uint8Array(file instanceof Blob ? await file.arrayBuffer() : file);
}

/** @internal Gives a reader the bytes of a file. Its error gains the file's name, and keeps members such as a finer `code`. */
export async function readWith<Result>(
  { name, data }: SentFile,
  read: (bytes: Uint8Array) => Result | Promise<Result>,
): Promise<Result> {
  const bytes = await bytesOf(data);
  try {
    return await read(bytes);
  } catch (cause) {
    const error = asError(cause);
    if (error instanceof WebAssembly.RuntimeError) throw error;
    const named = new Error(`Cannot read ${name}: ${error.message}.`, { cause });
    throw Object.assign(named, { code: 'file-unreadable' }, error);
  }
}
