/** The named places that can be seen from the pin: the basemap's peaks, and the person's markers. */

import { LngLat, Map as MapLibreMap, type VectorSourceSpecification } from 'maplibre-gl';
import { sightings, type Eye, type Sighting, type Terrain } from 'shadecast';
import type { Position } from '../../kit/map/position';

export interface Peak extends Position, Sighting {
  name: string;
}

export type Named = Position & { name: string };

/** Where OpenMapTiles and Protomaps keep their peaks. */
const PEAK_LAYERS = ['mountain_peak', 'pois'];
/**
 * A view of so many pixels takes about 25 tiles. In the Alps it reaches 50 km at the first zoom, which has only a range's
 * highest peaks, and 13 km at the second.
 */
const SURVEY = { zooms: [10, 12], pixels: 2048 };
const PATIENCE_MS = 15_000;

/** The map holds only the tiles of its own view, so a hidden map reads the tiles around the eye. */
async function basemapPeaks(shown: MapLibreMap, center: Position, zoom: number): Promise<Named[]> {
  const source = Object.values(shown.getStyle().sources).find(
    (each): each is VectorSourceSpecification => each.type === 'vector',
  );
  if (!source) return [];
  const container = document.body.appendChild(document.createElement('div'));
  container.style.cssText = `position: fixed; visibility: hidden; width: ${SURVEY.pixels}px; height: ${SURVEY.pixels}px`;
  const layers = PEAK_LAYERS.map((id) => ({ id, type: 'circle' as const, source: 'source', 'source-layer': id }));
  const style = { version: 8 as const, sources: { source }, layers };
  const map = new MapLibreMap({ container, style, center, zoom, pixelRatio: 1 / 32, interactive: false });
  try {
    // A layer that the source lacks, or a tile that fails, leaves fewer names.
    map.on('error', () => {});
    await Promise.race([map.once('idle'), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    const features = PEAK_LAYERS.flatMap((sourceLayer) => map.querySourceFeatures('source', { sourceLayer }));
    return features.flatMap(({ geometry, properties }) => {
      const { name, kind, class: type } = properties as Record<string, unknown>;
      if (geometry.type !== 'Point' || typeof name !== 'string') return [];
      const [lng = 0, lat = 0] = geometry.coordinates;
      return ['peak', 'volcano'].includes((kind ?? type ?? 'peak') as string) ? { lng, lat, name } : [];
    });
  } finally {
    map.remove();
    container.remove();
  }
}

/** The person's `own` places come first, and then those that stand highest. */
export async function visiblePeaks(
  map: MapLibreMap,
  terrain: Terrain,
  eye: Eye,
  own: Named[],
  signal: AbortSignal,
): Promise<Peak[]> {
  const surveys = await Promise.all(SURVEY.zooms.map((zoom) => basemapPeaks(map, new LngLat(eye.lng, eye.lat), zoom)));
  const named = [...own, ...surveys.flat()];
  if (named.length === 0) return [];
  const positions = { lng: named.map(({ lng }) => lng), lat: named.map(({ lat }) => lat) };
  const seen = await sightings(terrain, eye, positions, { signal });
  const peaks = seen.flatMap((each, index) => (each ? { ...each, ...named[index]!, own: index < own.length } : []));
  return peaks.sort((a, b) => Number(b.own) - Number(a.own) || b.altitude - a.altitude);
}
