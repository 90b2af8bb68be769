import { effect, signal, type ReadonlySignal } from '@preact/signals';
import type { GeoJSONSource, GeoJSONSourceSpecification, LayerSpecification, Map as MapLibreMap } from 'maplibre-gl';

/**
 * An effect that changes the map's style. It runs again on each new style, which starts without those changes, and not
 * while one is loading, when MapLibre would refuse them.
 */
export function onEachStyle(map: MapLibreMap, change: () => void): void {
  let loaded = map.getStyle() !== undefined;
  const styles = signal(Number(loaded));
  map.on('styledataloading', () => (loaded = false));
  map.on('webglcontextlost', () => (loaded = false));
  map.on('style.load', () => ((loaded = true), styles.value++));
  effect(() => void (styles.value > 0 && loaded && change()));
}

/** Keeps some features drawn, above everything of the basemap's. Nothing is added to a style until there are any. */
export function showGeoJson(
  map: MapLibreMap,
  source: string,
  features: ReadonlySignal<GeoJSON.Feature[]>,
  layers: Partial<LayerSpecification>[],
  options: Pick<GeoJSONSourceSpecification, 'tolerance' | 'maxzoom'> = {},
): void {
  onEachStyle(map, () => {
    const data = { type: 'FeatureCollection', features: features.value } as const;
    const existing = map.getSource<GeoJSONSource>(source);
    if (existing) return void existing.setData(data);
    if (data.features.length === 0) return;
    map.addSource(source, { type: 'geojson', data, ...options });
    layers.forEach((layer, index) =>
      map.addLayer({ ...layer, id: `${source}-${index}`, source } as LayerSpecification),
    );
  });
}
