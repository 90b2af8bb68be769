/** The moment that is asked about, and the zone whose clock shows it. */

import zoneAt from '@photostructure/tz-lookup';
import { computed, signal } from '@preact/signals';
import { wrapped, type Position } from '../../kit/map/position';
import { optionalField, type LinkField } from '../../kit/state/link-fields';
import { parseInstant, parseZone, yearsIn } from '../../kit/text/calendar';
import { site } from './pin';

/** Milliseconds since 1970. Set it with `seek` or `setTime`, which keep it in range. */
export const time = signal(Date.now());
/** Whether the time runs by itself. Slow answers wait until it stops. */
export const playing = signal(false);
/** Null follows the place on the map. */
export const chosenZone = signal<string | null>(null);

export const zoneOf = ({ lng, lat }: Position) => chosenZone.value ?? zoneAt(lat, wrapped(lng));
export const zone = computed(() => zoneOf(site.value));

const years = computed(() => yearsIn(zone.value));

export function setTime(instant: number): void {
  const { from, to } = years.peek();
  time.value = Math.min(Math.max(Math.floor(instant), from), to - 1);
}

/** Goes to an instant that the person chose, which ends playback. */
export function seek(instant: number): void {
  playing.value = false;
  setTime(instant);
}

export const TIME_FIELDS = {
  tz: optionalField(chosenZone, parseZone),
  t: {
    read(text) {
      if (text !== null) time.value = parseInstant(text, zone.peek());
    },
    write: () => new Date(time.value).toISOString().replace(/\.\d+/, ''),
  },
} satisfies Record<string, LinkField>;
