/** The scene in the browser's IndexedDB: a manifest, and each opened file once. */

import {
  checkManifest,
  contentsOf,
  manifestOf,
  MAX_FILE,
  type Contents,
  type FileRef,
  type Layer,
  type Manifest,
} from './format';

const DATABASE = 'shadecast';
const STORE = 'scene';
const MANIFEST = 'manifest';

/** `missing` names the files that did not fit on the device. */
type Stored = Manifest & { missing?: string[] };

const keys = new WeakMap<File, string>();
/** The files of the last reading or writing, so that a file which has not changed stays the same object. */
let known = new Map<string, File>();

/** The manifest as this tab last read or wrote it, in JSON. */
let lastSeen: string | undefined;

/** Another tab has written since this tab last looked, so writing now would undo its work. */
export class Overtaken extends Error {}

export function keyOf(file: File): string {
  if (!keys.has(file)) keys.set(file, `file ${Date.now()} ${Math.random()}`);
  return keys.get(file)!;
}

const filesOf = (layers: Layer[]) => new Map(layers.flatMap(({ files }) => files).map((file) => [keyOf(file), file]));

function answerTo<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error!);
  });
}

/** Resolves once all that `work` did is stored. If anything fails, none of it is. */
async function transact<Result>(mode: IDBTransactionMode, work: (store: IDBObjectStore) => Promise<Result>) {
  const opening = indexedDB.open(DATABASE, 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  const database = await answerTo(opening);
  try {
    const transaction = database.transaction(STORE, mode);
    const ended = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error ?? new Error('The browser gave up storing it.'));
    });
    const working = work(transaction.objectStore(STORE));
    working.catch(() => transaction.abort()).catch(() => {});
    return (await Promise.all([working, ended]))[0];
  } finally {
    database.close();
  }
}

/** Changes whenever something would have to be written. */
export const fingerprintOf = (contents: Contents): string => JSON.stringify(manifestOf(contents, keyOf));

/** Nothing if no scene has ever been kept. */
export function readScene(): Promise<{ contents: Contents; missing: string[] } | undefined> {
  return transact('readonly', async (store) => {
    const stored = await answerTo(store.get(MANIFEST) as IDBRequest<Stored | undefined>);
    if (!stored) return (lastSeen = undefined);
    async function fileAt({ name, path }: FileRef) {
      const file = known.get(path) ?? new File([await answerTo(store.get(path) as IDBRequest<Blob>)], name);
      keys.set(file, path);
      return file;
    }
    const contents = await contentsOf(checkManifest(stored), fileAt);
    known = filesOf(contents.layers);
    lastSeen = JSON.stringify(stored);
    return { contents, missing: stored.missing ?? [] };
  });
}

/**
 * Stores what was drawn and the files that are there already, frees the room of all others, and then adds new files one
 * layer at a time. So a file that does not fit costs only itself. Returns the layers that failed, each with its error.
 * Each of these steps fails with `Overtaken` if another tab has come between.
 */
export async function writeScene({ drawn, layers }: Contents): Promise<Map<Layer, unknown>> {
  known = filesOf(layers);

  /** Changes the files, and writes the manifest of those that are then there. Gives the layers that are not. */
  async function step(change: (store: IDBObjectStore) => unknown): Promise<Layer[]> {
    const { manifest, left } = await transact('readwrite', async (store) => {
      if (JSON.stringify(await answerTo(store.get(MANIFEST))) !== lastSeen) throw new Overtaken();
      await change(store);
      const present = new Set(await answerTo(store.getAllKeys()));
      const fits = ({ files }: Layer) => files.every((file) => present.has(keyOf(file)));
      const left = layers.filter((layer) => !fits(layer));
      const missing = left.map(({ files }) => files[0]!.name);
      const manifest: Stored = { ...manifestOf({ drawn, layers: layers.filter(fits) }, keyOf), missing };
      store.put(manifest, MANIFEST);
      return { manifest, left };
    });
    lastSeen = JSON.stringify(manifest);
    return left;
  }

  const fresh = await step(async (store) => {
    const present = await answerTo(store.getAllKeys());
    for (const key of present) if (key !== MANIFEST && !known.has(key as string)) store.delete(key);
  });
  const failures = new Map<Layer, unknown>();
  for (const layer of fresh) {
    await step((store) => {
      if (layer.files.some(({ size }) => size > MAX_FILE))
        throw new DOMException('A file of over 1,500 MB is not kept.', 'QuotaExceededError');
      // A plain blob is copied, where a file might be kept as no more than its path.
      for (const file of layer.files) store.put(new Blob([file]), keyOf(file));
    }).catch((error: unknown) => failures.set(layer, error));
  }
  return failures;
}
