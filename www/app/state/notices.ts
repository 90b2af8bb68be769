import { signal } from '@preact/signals';

export interface Notice {
  /** A newer notice on the same topic replaces the older. */
  topic: string;
  text: string;
  action?: { label: string; run: () => void };
}

export const notices = signal<Notice[]>([]);

/** Shows a problem, and what to do about it, until it is dismissed or withdrawn. */
export function notify(topic: string, text: string, action?: Notice['action']): void {
  notices.value = [...notices.peek().filter((notice) => notice.topic !== topic), { topic, text, action }];
}

export function withdraw(topic: string): void {
  const others = notices.peek().filter((notice) => notice.topic !== topic);
  if (others.length < notices.peek().length) notices.value = others;
}

/** An error's message as a sentence. */
export function reasonOf(error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).trim();
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? '' : '.');
}
