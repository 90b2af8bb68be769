import { computed, signal } from '@preact/signals';
import { optionalField, parseOption } from '../../kit/state/link-fields';
import { config } from '../settings/config';

/** The basemap id that means none: the shade then draws its own relief. */
export const RELIEF = 'relief';

/** An id from the configuration. Null is the configuration's first. */
export const basemapId = signal<string | null>(null);

/** Nothing while the map shows relief only. */
export const basemap = computed(() => {
  const { basemaps } = config.value;
  return basemapId.value === null ? basemaps[0] : basemaps.find(({ id }) => id === basemapId.value);
});

export const BASEMAP_FIELDS = {
  basemap: optionalField(basemapId, (text) =>
    parseOption([...config.value.basemaps.map(({ id }) => id), RELIEF], text),
  ),
};
