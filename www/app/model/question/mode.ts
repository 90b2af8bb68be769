/** What the map is asked for: one moment's shade, or a measure under some conditions. */

import { computed, signal } from '@preact/signals';
import type { Body } from 'shadecast';
import { check, flagField, numberField, optionalField, optionField, parseNumber } from '../../kit/state/link-fields';

const MODES = ['shade', 'hours', 'energy', 'sky', 'first', 'last'] as const;
const PERIODS = ['day', 'week', 'month', 'year', 'range'] as const;
export type Mode = (typeof MODES)[number];

export const mode = signal<Mode>('shade');
export const body = signal<Body>('sun');
/** Whose shadows are on the map: the measures are always the sun's. */
export const shownBody = computed(() => (mode.value === 'shade' ? body.value : 'sun'));
export const lightName = computed(() => (shownBody.value === 'sun' ? 'sun' : 'moonlight'));

export const period = signal<(typeof PERIODS)[number]>('day');
/** The length of the period called `range`, which starts on the chosen day. */
export const rangeDays = signal(30);
/** The clock times of each day that hours and energy count, such as `09:00-17:00`. Null is the whole day. */
export const between = signal<string | null>(null);
/** The metres above the surface for which a measure is mapped. */
export const above = signal(0);
/** Whether a measure is mapped on the ground under roofs and crowns, and not on top of them. */
export const beneath = signal(false);

/** Whether the map shows whole days' hours on the surface itself, which the GPU can add up, on walls too. */
export const isPlainHours = computed(
  () => mode.value === 'hours' && !between.value && above.value === 0 && !beneath.value,
);

export const MODE_FIELDS = {
  mode: optionField(mode, MODES),
  body: optionField(body, ['sun', 'moon']),
  period: optionField(period, PERIODS),
  days: optionalField(rangeDays, (text) => Math.round(parseNumber(text, 1, 366))),
  between: optionalField(between, (text) => {
    check(/^([01]\d|2[0-3]):[0-5]\d-(([01]\d|2[0-3]):[0-5]\d|24:00)$/.test(text) && text.slice(0, 5) !== text.slice(6));
    return text;
  }),
  above: numberField(above, 0, 1000),
  beneath: flagField(beneath),
};
