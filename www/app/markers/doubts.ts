/** Why the markers' count may be wrong. */

import { computed } from '@preact/signals';
import { sunHours, zoomForPositions } from 'shadecast';
import { resource } from '../state/resource';
import { MINUTE } from '../time/calendar';
import { answer, footing, MAX_TILES, positionsOf, STATES } from './answer';

/** So many of the markers in sun are examined at most. They are spread evenly over the table. */
const EXAMINED = 1000;

/** What the library says of the markers in sun over the minute that follows, such as that the data ends near them. */
const doubtsOfSun = resource((signal) => {
  if (!answer.value) return null;
  const { asked, states, counts } = answer.value;
  // It loads the ground all around each of them, which is wasted on a source that has shown no end.
  const hasEnd = !!asked.ground.info.bounds || counts.unknown > 0;
  if (asked.body !== 'sun' || counts.sun === 0 || !hasEnd) return null;
  const step = Math.ceil(counts.sun / EXAMINED);
  const sample: number[] = [];
  let seen = 0;
  states.forEach((code, row) => STATES[code] === 'sun' && seen++ % step === 0 && sample.push(row));
  const minute = { from: new Date(asked.time), to: new Date(asked.time + MINUTE) };
  const options = { zoom: asked.zoom, maxTiles: MAX_TILES, signal };
  const found = sunHours(asked.ground, positionsOf(asked, Uint32Array.from(sample)), minute, options);
  return found.then(({ warnings }) => warnings);
});

const doubtsOfZoom = resource((signal) => {
  const { value, pending } = footing.value;
  if (!value || pending) return null;
  const { table, ground, zoom } = value;
  const warning = (usual: number) =>
    `These markers are traced at terrain zoom ${zoom}, and a pin at ${usual}, so shade from things nearby may be ` +
    'missed. Raise “Terrain zoom”, or open a marker and choose “Its day and year”.';
  const first = { lng: table.lng.slice(0, 1), lat: table.lat.slice(0, 1) };
  return zoomForPositions(ground, first, { signal }).then((usual) => (zoom < usual ? [warning(usual)] : []));
});

export const countWarnings = computed(() =>
  [doubtsOfZoom.value, doubtsOfSun.value].flatMap(({ value = [], pending, problem }) =>
    pending ? [] : problem ? [problem] : value,
  ),
);
