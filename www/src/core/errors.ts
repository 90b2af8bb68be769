/** What failed. Readers of files have further codes. */
export type ErrorCode =
  | 'elevation-source'
  | 'elevation-tile'
  | 'buildings'
  | 'streets'
  | 'no-ground'
  | 'no-buildings'
  | 'no-way'
  | 'too-many-tiles'
  | 'out-of-range'
  | 'gpu'
  | 'time-zone'
  | 'worker-failed'
  | (string & {});

/** What a server or the network did. `refused` is about a key or its quota; `missing` means nothing at the address. */
export type Fault = 'offline' | 'unreachable' | 'timeout' | 'refused' | 'busy' | 'server' | 'missing';

/** An error that can be told from others without reading its message. */
export interface ShadecastError extends Error {
  code?: ErrorCode;
  /** Present where a server or the network is to blame. */
  fault?: Fault;
}

/** @internal */
export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
