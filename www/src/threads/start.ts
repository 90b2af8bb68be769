/** Starting a worker. Its code is a string, so no bundler has to know of it, and it may come from any origin. */

import { asError } from '../core/errors.js';
import { nodeThreads } from '../core/node.js';
import { portOf, portOfNode, type Port } from '../rpc/port.js';

/** A worker as its owner sees it. */
export interface Spawned {
  port: Port;
  /** Whether it has work, for which Node must stay alive. */
  setBusy(busy: boolean): void;
  terminate(): void;
}

/** Showing shade needs no worker, so their code loads with the module of answers, and fails as that does. */
export async function workersCode(): Promise<string> {
  const loaded = await import('../../wasm/worker.js').catch((cause: unknown) => {
    const error = new Error(`The code of Shadecast's workers did not load: ${asError(cause).message}`, { cause });
    throw Object.assign(error, { code: 'answers-not-loaded' });
  });
  return loaded.default;
}

/** The address of each code, which all its workers share. */
const addresses = new Map<string, string>();

/** `failed` hears of an error that the worker has not caught, of an answer that was lost, or that the browser has refused to run it. */
export function spawn(code: string, failed: (cause: Error) => void): Spawned {
  const threads = nodeThreads();
  if (threads) {
    const worker = new threads.Worker(code, { eval: true, execArgv: [] });
    worker.on('error', failed);
    worker.on('messageerror', failed);
    const setBusy = (busy: boolean) => (busy ? worker.ref() : worker.unref());
    return { port: portOfNode(worker), setBusy, terminate: () => void worker.terminate() };
  }
  const address = addresses.get(code) ?? URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));
  addresses.set(code, address);
  const worker = new Worker(address, { name: 'shadecast' });
  worker.onerror = (event) => {
    event.preventDefault();
    failed(new Error(event.message || 'the browser refused it'));
  };
  worker.onmessageerror = () => failed(new Error('its answer could not be received'));
  return { port: portOf(worker), setBusy() {}, terminate: () => worker.terminate() };
}

let hasWarned = false;

/** Where a page may start no worker, the jobs run on the page itself, in slices where they can. The console is told once. */
export async function standIn(refusal: unknown): Promise<Spawned> {
  if (!hasWarned) {
    console.warn(
      `Shadecast cannot start a worker (${asError(refusal).message}), so its long computations run on the page and ` +
        'may stall it. Under a Content Security Policy, allow `worker-src blob:`.',
    );
  }
  hasWarned = true;
  const { port1, port2 } = new MessageChannel();
  (await import('../worker/serve.js')).serve(portOf(port2));
  return { port: portOf(port1), setBusy() {}, terminate: () => port1.close() };
}
