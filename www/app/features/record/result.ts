import { signal } from '@preact/signals';

export interface Result {
  url: string;
  name: string;
  video: boolean;
  summary: string;
}

/** The last film or still, until another is begun. */
export const result = signal<Result | null>(null);
