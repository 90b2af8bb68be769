/** Node's own modules, reached in a way that bundlers leave alone. */

/** One end of a channel between Node's threads. */
export interface NodePort {
  postMessage(message: unknown, transfer: ArrayBuffer[]): void;
  on(event: string, listener: (value: never) => void): void;
}

/** The parts that are used. */
export interface NodeModules {
  'node:fs': {
    openAsBlob(path: string): Promise<Blob>;
    readdirSync(path: string): string[];
    statSync(
      path: string,
      options: { throwIfNoEntry: false },
    ): { isDirectory(): boolean; isFile(): boolean } | undefined;
    promises: { readFile(path: string | URL): Promise<Uint8Array<ArrayBuffer>> };
  };
  'node:path': Record<'basename' | 'dirname', (path: string) => string> & { join(...parts: string[]): string };
  'node:url': { fileURLToPath(url: string): string };
  'node:worker_threads': {
    parentPort: NodePort;
    Worker: new (code: string, options: object) => NodePort & Record<'ref' | 'unref' | 'terminate', () => void>;
  };
}

/** Nothing in a browser. */
export function nodeModule<Name extends keyof NodeModules>(name: Name): NodeModules[Name] | undefined {
  type Node = { process?: { getBuiltinModule?(name: Name): NodeModules[Name] } };
  return (globalThis as Node).process?.getBuiltinModule?.(name);
}

/** Nothing in a browser, and in a page of Electron, which has both kinds of worker. */
export const nodeThreads = () => ('location' in globalThis ? undefined : nodeModule('node:worker_threads'));
