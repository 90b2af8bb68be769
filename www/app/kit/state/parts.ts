/** The makings of a stored scene's parts. Whoever owns some files or settings declares their part with these. */

import type { Signal } from '@preact/signals';
import type { WorkOptions } from 'shadecast';

/** A file, and then any files that belong to it. */
export type Files = [File, ...File[]];

export type Settings = Record<string, unknown>;

/** A stored layer as its part sees it: without the `kind` that names the part. */
export interface OwnLayer {
  files: File[];
  settings: Settings;
}

/** Takes down and puts back the layers of one kind. */
export interface Part {
  /** Whether a scene has one such layer at most. */
  single?: boolean;
  /** The layers that are shown now. */
  layers(): OwnLayer[];
  /** Reads what must be read, and changes nothing. Gives a function that shows these layers instead of its own. */
  prepare(layers: OwnLayer[], options: WorkOptions): (() => void) | Promise<() => void>;
}

/** Signals by the names under which they are stored, each with a test for a stored value. */
export type Choices = Record<string, [Signal<unknown>, (value: unknown) => boolean]>;

export const isText = (value: unknown) => typeof value === 'string';
export const isFlag = (value: unknown) => typeof value === 'boolean';
export const within = (min: number, max: number) => (value: unknown) =>
  typeof value === 'number' && value >= min && value <= max;
export const orNull = (test: (item: unknown) => boolean) => (value: unknown) => value === null || test(value);
export const oneOf = (options: unknown[]) => (value: unknown) => options.includes(value);
export const listOf = (test: (item: unknown) => boolean, length?: number) => (value: unknown) =>
  Array.isArray(value) && value.length === (length ?? value.length) && value.every(test);
export const like = (pattern: RegExp) => (value: unknown) => typeof value === 'string' && pattern.test(value);

export const settingsOf = (choices: Choices): Settings =>
  Object.fromEntries(Object.entries(choices).map(([name, [choice]]) => [name, choice.value]));

/** A setting that is absent, or makes no sense, leaves its signal as it is. */
export function applySettings(choices: Choices, settings: Settings = {}): void {
  for (const [name, [choice, isSound]] of Object.entries(choices)) {
    if (isSound(settings[name])) choice.value = settings[name];
  }
}

/** A part with a layer for each item of a list. An item that is there already is kept, with what it has read. */
export function listed<Item>(
  list: Signal<Item[]>,
  filesOf: (item: Item) => File[],
  itemOf: (files: Files) => Item,
  choicesOf: (item: Item) => Choices,
): Part {
  function open({ files: [file, ...others], settings }: OwnLayer) {
    if (!file) return [];
    const item = list.peek().find((item) => filesOf(item)[0] === file) ?? itemOf([file, ...others]);
    applySettings(choicesOf(item), settings);
    return [item];
  }
  return {
    layers: () => list.value.map((item) => ({ files: filesOf(item), settings: settingsOf(choicesOf(item)) })),
    prepare: (layers) => () => {
      const items = layers.flatMap(open);
      if (items.length !== list.peek().length || items.some((item, at) => item !== list.peek()[at])) list.value = items;
    },
  };
}

/** A part without files. It has a layer only while one of its choices is not the usual one. */
export function settingsAlone(choices: Choices): Part {
  const usual = settingsOf(choices);
  return {
    single: true,
    layers: () =>
      [{ files: [], settings: settingsOf(choices) }].filter(
        ({ settings }) => JSON.stringify(settings) !== JSON.stringify(usual),
      ),
    prepare:
      ([layer]) =>
      () =>
        applySettings(choices, { ...usual, ...layer?.settings }),
  };
}
