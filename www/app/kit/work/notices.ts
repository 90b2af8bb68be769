import { signal } from '@preact/signals';
import { failed } from '../text/problems';

export interface Action {
  label: string;
  run: () => void;
}

interface Extras {
  /** The error behind it. Its message is shown behind a disclosure. */
  cause?: unknown;
  action?: Action | Action[];
  /**
   * It describes a state of things, which may be found again and again, rather than answering what the person just
   * did. Once dismissed, the same words do not come back during the visit.
   */
  standing?: boolean;
  /** It is advice, and nothing is wrong. */
  calm?: boolean;
}

export interface Notice extends Extras {
  /** A newer notice on the same topic replaces the older. */
  topic: string;
  text: string;
}

export const notices = signal<Notice[]>([]);

const dismissed = new Set<string>();

/** Says in plain words what happened and what to do about it, until that is dismissed or withdrawn. */
export function notify(topic: string, text: string, extras: Extras = {}): void {
  if (extras.standing && dismissed.has(text)) return withdraw(topic);
  const notice = { topic, text, ...extras };
  const shown = notices.peek();
  const index = shown.findIndex((other) => other.topic === topic);
  notices.value = index < 0 ? [...shown, notice] : shown.with(index, notice);
}

export const isSaid = (topic: string) => notices.peek().some((notice) => notice.topic === topic);

export function withdraw(topic: string): void {
  const others = notices.peek().filter((notice) => notice.topic !== topic);
  if (others.length < notices.peek().length) notices.value = others;
}

export function dismiss({ topic, text }: Notice): void {
  dismissed.add(text);
  withdraw(topic);
}

/** Says that something failed, and why. `what` is a sentence, such as "The scene was not saved." */
export function notifyFailure(topic: string, what: string, error: unknown, extras: Extras = {}): void {
  const { text, cause } = failed(what, error);
  notify(topic, text, { ...extras, cause });
}

/** Opens a file with `open`. If that fails, a notice names the file and the cause. */
export async function reportingFailure(file: File, open: () => Promise<void>): Promise<void> {
  const topic = `file ${file.name}`;
  withdraw(topic);
  await open().catch((error: unknown) => notifyFailure(topic, `“${file.name}” could not be opened.`, error));
}
