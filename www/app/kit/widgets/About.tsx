import { signal } from '@preact/signals';
import type { FunctionComponent } from 'preact';
import type { AboutProps } from './about-props';

const loaded = signal<FunctionComponent<AboutProps>>();

/** What was understood of a file. The card's code loads with the first file, and a panel works without it. */
export function About(props: AboutProps) {
  const Card = loaded.value;
  if (!Card) import('./FileCard').then(({ FileCard }) => (loaded.value = FileCard), console.warn);
  return Card ? <Card {...props} /> : null;
}
