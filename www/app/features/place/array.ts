/** The solar array at the pin, in degrees. It faces the equator until it is turned. */

import { computed } from '@preact/signals';
import { lens } from '../../kit/state/lens';
import { numberField, parseNumber, type LinkField } from '../../kit/state/link-fields';
import { ofPin, pin } from '../../model/question/pin';

const USUAL_AZIMUTH = { north: 180, south: 0 };

export const arrayTilt = ofPin.signal(30);
/** By hemisphere, so that an array which was turned in one does not face the pole in the other. */
const azimuths = { north: ofPin.signal(USUAL_AZIMUTH.north), south: ofPin.signal(USUAL_AZIMUTH.south) };
const hemisphere = computed(() => ((pin.value?.lat ?? 0) < 0 ? 'south' : 'north'));

export const arrayAzimuth = lens(
  () => azimuths[hemisphere.value].value,
  (azimuth) => (azimuths[hemisphere.value].value = azimuth),
);

export const ARRAY_FIELDS = {
  tilt: numberField(arrayTilt, 0, 90),
  azimuth: {
    read(text) {
      for (const side of ['north', 'south'] as const) azimuths[side].value = USUAL_AZIMUTH[side];
      if (text !== null) arrayAzimuth.value = parseNumber(text, 0, 360);
    },
    write: () => (arrayAzimuth.value === USUAL_AZIMUTH[hemisphere.value] ? null : String(arrayAzimuth.value)),
  },
} satisfies Record<string, LinkField>;
