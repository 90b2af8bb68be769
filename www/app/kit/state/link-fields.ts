/** The makings of a share link's fields. Whoever owns some state declares its field with these. */

import type { Signal } from '@preact/signals';
import { wrapped, type Position } from '../map/position';

export interface LinkField {
  /** Throws on text that makes no sense. Null, for a field that the link lacks, restores the default. */
  read(text: string | null): void;
  /** Null leaves the field out. */
  write(): string | null;
}

export function check(isSound: unknown): asserts isSound {
  if (!isSound) throw new RangeError('out of range');
}

export function parseNumber(text: string | undefined, min: number, max: number): number {
  check(text?.trim() && Number(text) >= min && Number(text) <= max);
  return Number(text);
}

export function parseOption<Option extends string>(options: readonly Option[], text: string): Option {
  check(options.includes(text as Option));
  return text as Option;
}

export function parsePosition(lat?: string, lng?: string): Position {
  return { lat: parseNumber(lat, -90, 90), lng: wrapped(parseNumber(lng, -720, 720)) };
}

export const roundedText = (value: number, digits: number) => String(Number(value.toFixed(digits)));

/** A field that is left out while its signal has the value that it began with. */
export function optionalField<Value>(
  value: Signal<Value>,
  parse: (text: string) => Value,
  format: (value: NonNullable<Value>) => string = String,
): LinkField {
  const usual = value.peek();
  return {
    read: (text) => void (value.value = text === null ? usual : parse(text)),
    write() {
      const current = value.value ?? null;
      return current === null || current === usual ? null : format(current);
    },
  };
}

export const numberField = (value: Signal<number>, min: number, max: number) =>
  optionalField(value, (text) => parseNumber(text, min, max));

export const optionField = <Option extends string>(value: Signal<Option>, options: readonly Option[]) =>
  optionalField(value, (text) => parseOption(options, text));

export const flagField = (value: Signal<boolean>) =>
  optionalField(
    value,
    (text) => parseOption(['0', '1'], text) === '1',
    (isOn) => String(Number(isOn)),
  );

export const positionField = (value: Signal<Position | null>) =>
  optionalField(
    value,
    (text) => parsePosition(...(text.split('/') as [string, string])),
    ({ lat, lng }) => `${roundedText(lat, 6)}/${roundedText(lng, 6)}`,
  );
