import { signal } from '@preact/signals';
import { optionalField, parseNumber } from '../../kit/state/link-fields';

/** Minutes after midnight, by or after which a map of first or last light shows who has sun. Null shows all times. */
export const sunnyAt = signal<number | null>(null);

export const MEASURE_FIELDS = {
  sunny: optionalField(sunnyAt, (text) => 30 * Math.round(parseNumber(text, 30, 1410) / 30)),
};
