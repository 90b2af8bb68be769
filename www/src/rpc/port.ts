import type { NodePort } from '../core/node.js';

/** What a browser's and Node's workers have in common. */
export interface Port {
  post(message: unknown, transfer: ArrayBuffer[]): void;
  listen(listener: (message: unknown) => void): void;
}

/** The port of a browser's worker as its owner sees it, of a worker's own scope, or of a message channel. */
export const portOf = (end: Pick<MessagePort, 'onmessage'> | Worker): Port => ({
  post: (message, transfer) => (end as MessagePort).postMessage(message, transfer),
  listen: (listener) => (end.onmessage = ({ data }: MessageEvent) => listener(data)),
});

export const portOfNode = (end: NodePort): Port => ({
  post: (message, transfer) => end.postMessage(message, transfer),
  listen: (listener) => end.on('message', listener),
});
