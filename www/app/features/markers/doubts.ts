/** Why the markers' count may be wrong. */

import { computed } from '@preact/signals';
import { zoomForPositions } from 'shadecast';
import { resource } from '../../kit/work/resource';
import { answer, footing } from './answer';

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

export const countWarnings = computed(() => {
  const { value: ofZoom = [], pending } = doubtsOfZoom.value;
  return [...(answer.value?.warnings ?? []), ...(pending ? [] : ofZoom)];
});
