/** An `AbortSignal` cannot cross to another thread, so a call carries a ticket by which its caller cancels it. */

export type Ticket = number;

export interface Cancelling {
  cancel(ticket: Ticket): void;
}

let tickets = 0;

/** Makes a call that `signal` cancels. It settles when the other thread has answered, as it does for a cancelled call too. */
export async function cancellable<Result>(
  other: { cancel: { asEvent(ticket: Ticket): Promise<void> }; readonly $closed: boolean },
  signal: AbortSignal | undefined,
  call: (ticket: Ticket) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  const ticket = tickets++;
  const cancel = () => void (other.$closed || other.cancel.asEvent(ticket));
  signal?.addEventListener('abort', cancel);
  try {
    return await call(ticket);
  } finally {
    signal?.removeEventListener('abort', cancel);
  }
}

/** The calls that a thread is answering. */
export class Answering {
  readonly #calls = new Map<Ticket, AbortController>();

  /** Gives `work` a signal that aborts when the caller cancels its ticket. */
  async answer<Result>(ticket: Ticket, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const controller = new AbortController();
    this.#calls.set(ticket, controller);
    try {
      return await work(controller.signal);
    } finally {
      this.#calls.delete(ticket);
    }
  }

  readonly cancel = (ticket: Ticket): void => this.#calls.get(ticket)?.abort();

  /** The caller is gone. */
  cancelAll(reason: Error): void {
    for (const controller of this.#calls.values()) controller.abort(reason);
  }
}
