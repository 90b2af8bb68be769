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
  // No zoom has a tile, so it costs a frame nothing. The map would draw masks for an empty GeoJSON source.
  map.addSource(id, { type: 'raster', tiles: [], minzoom: 30, maxzoom: 0, attribution });
  map.addLayer({ id, type: 'raster', source: id }, layerId);
}
