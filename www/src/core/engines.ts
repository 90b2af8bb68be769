/** Other projects' readers of containers. Each is a module of its own, which only a worker that needs it imports. */

const ADDRESSES = {
  sqlite: () => new URL('../../wasm/sqlite.js', import.meta.url),
  parquet: () => new URL('../../wasm/parquet.js', import.meta.url),
};

/** @internal */
export type EngineName = keyof typeof ADDRESSES;

let readersAddress: string | URL | undefined;

/** @internal They lie beside the readers' wasm, wherever that is hosted. */
export const findEnginesBeside = (address: string | URL): void => void (readersAddress = address);

/** @internal Only the page knows where the package's files are. */
export function engineAddress(name: EngineName): string {
  const beside = readersAddress && new URL(readersAddress, globalThis.location?.href);
  return (beside ? new URL(`${name}.js`, beside) : ADDRESSES[name]()).href;
}
