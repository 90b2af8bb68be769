import { computed, effect } from '@preact/signals';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { MarkerLayer } from 'shadecast/maplibre';
import type { ShadedMap } from '../../kit/map/context';
import { highContrast } from '../../model/settings/preferences';
import { panel, recording, tool } from '../../model/view/workspace';
import { answer, heights } from './answer';
import { chosen, drawnCounts, filter, pointed, points, selection } from './state';
import { markerStyle } from './style';

/** How the markers' components reach their layer. */
export const MarkersContext = createContext<MarkerLayer | null>(null);
export const useMarkers = () => useContext(MarkersContext)!;

/** The layer of the person's markers. It is on the map while a table is open. */
export function createMarkers({ map, shade }: ShadedMap): MarkerLayer {
  const layer = new MarkerLayer(shade, { id: 'markers' });
  const shown = computed(() => points.value !== null);
  effect(() => {
    const { lng = [], lat = [] } = points.value?.table ?? {};
    layer.setPoints({ lng, lat, height: heights.value });
    layer.setSelection(selection.peek() ?? []);
    return effect(() => {
      const style = markerStyle.value.value;
      if (style && style.table.lng === lng) layer.setStyle(style);
    });
  });
  effect(() => {
    const known = answer.value;
    if (known?.states.length === layer.count) layer.setStates(known.states, new Date(known.asked.time));
    else layer.setStates(null);
  });
  effect(() => void (shown.value ? layer.addTo(map) : layer.remove()));
  effect(() => void layer.setFilter(filter.value));
  effect(() => void layer.setHighContrast(highContrast.value));
  effect(() => void layer.setSelection(selection.value ?? []));
  effect(() => void layer.setHighlight(pointed.value?.index ?? (panel.value === 'marker' ? chosen.value : null)));

  layer.on('count', (inView) => (drawnCounts.value = inView));
  layer.on('hover', ({ index, ...where }) => {
    pointed.value = index === null || tool.value || recording.value ? null : { index, ...where };
  });
  map.on('movestart', () => (pointed.value = null));
  return layer;
}
