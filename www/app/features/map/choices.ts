/** The choices under Map that concern nothing but the map. */

import { signal } from '@preact/signals';
import { check, flagField, optionalField, parseOption } from '../../kit/state/link-fields';
import { config, SAMPLE } from '../../model/settings/config';

/** An id from the configuration, or an address. Null is the configuration's first. */
export const elevationId = signal<string | null>(null);
/** Whether every height below 0 m is land, and not only those in the known depressions. */
export const belowSeaLevel = signal(false);
export const globe = signal(false);
/** Whether shade is one flat colour, without the light's form, the sky and the haze. */
export const plainShade = signal(false);
export const shadeColor = signal('#101c4a');

const listedIds = () => [...config.value.elevation, SAMPLE].map(({ id }) => id);

export const MAP_FIELDS = {
  globe: flagField(globe),
  dem: optionalField(elevationId, (text) => (/^https?:\/\//.test(text) ? text : parseOption(listedIds(), text))),
  land: flagField(belowSeaLevel),
  plain: flagField(plainShade),
  color: optionalField(
    shadeColor,
    (text) => (check(/^[\da-f]{6}$/i.test(text)), `#${text}`),
    (color) => color.slice(1),
  ),
};
