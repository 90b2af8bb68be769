import type { Map as MapLibreMap } from 'maplibre-gl';

/**
 * Shows or removes a credit in the map's attribution control. That lists only sources that a layer uses, so the
 * credit rides on an empty source and layer, both named after `layerId`.
 */
export function setCredit(map: MapLibreMap, layerId: string, attribution?: string): void {
  const id = `${layerId}-credit`;
  if (map.getLayer(id)) map.removeLayer(id);
  if (map.getSource(id)) map.removeSource(id);
  if (!attribution) return;
  map.addSource(id, { type: 'geojson', data: { type: 'FeatureCollection', features: [] }, attribution, maxzoom: 0 });
  map.addLayer({ id, type: 'fill', source: id }, layerId);
}
