/** The calls between the page and a worker, which birpc carries in both directions. */

import { createBirpc, type BirpcReturn } from 'birpc';
import type { EngineName } from '../core/engines.js';
import type { Cancelling, Ticket } from './cancel.js';
import { packError, unpackError, type PackedError } from './errors.js';
import type { Port } from './port.js';
import type { RemoteTile, TileRequest } from './terrains.js';

/** What the page asks of a worker. */
export interface WorkerCalls extends Cancelling {
  /** Instantiates the modules that the page has compiled. */
  start(map: WebAssembly.Module, answers: WebAssembly.Module): Promise<void>;
  run(ticket: Ticket, job: string, input: object): Promise<unknown>;
  /** Frees an object that a job has kept. */
  release(kept: number): void;
}

/** What a worker asks of the page. */
export interface PageCalls extends Cancelling {
  tile(ticket: Ticket, request: TileRequest): Promise<RemoteTile>;
  /** The compiled module that reads and writes files. */
  readers(): Promise<WebAssembly.Module>;
  /** The address of a module that reads a container. */
  engine(name: EngineName): string;
  /** Tells the share of a job that is done. */
  progress(job: Ticket, share: number): void;
}

/** The members of birpc's messages that hold a call's result and its error. */
interface Reply<Failure> {
  r?: unknown;
  e?: Failure;
}

/** Smaller buffers are quicker copied than moved. */
const WORTH_MOVING = 1 << 14;

/** The buffers of the large typed arrays anywhere in a value. */
function buffersIn(value: unknown, found = new Set<ArrayBuffer>()): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(value))
    return value.byteLength < WORTH_MOVING ? found : found.add(value.buffer as ArrayBuffer);
  if (typeof value === 'object' && value) for (const member of Object.values(value)) buffersIn(member, found);
  return found;
}

/** Answers the other thread with `own`, and returns its calls. Arguments are copied; a result's large typed arrays are moved. */
export function connect<Other extends object, Own extends object>(port: Port, own: Own): BirpcReturn<Other, Own> {
  return createBirpc<Other, Own>(own, {
    on: (listener) => void port.listen(listener),
    post: (message: Reply<PackedError>) => port.post(message, [...buffersIn(message.r)]),
    serialize: (message: Reply<unknown>) => (message.e ? { ...message, e: packError(message.e) } : message),
    deserialize: (message: Reply<PackedError>) => (message.e ? { ...message, e: unpackError(message.e) } : message),
    // A result that cannot be sent is answered with that error. birpc names the method only on the answering side.
    onGeneralError: (_error, method) => method !== undefined,
    timeout: -1,
  });
}
