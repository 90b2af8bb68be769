import type { Position } from '../../kit/map/position';
import { fetchJson } from '../../kit/work/request';

export interface Found extends Position {
  name: string;
  detail: string;
  /** West, south, east and north of a place that has an extent. */
  bounds?: [number, number, number, number];
}

type Properties = Partial<Record<'name' | 'street' | 'housenumber' | 'city' | 'state' | 'country', string>> & {
  /** West, north, east, south. */
  extent?: [number, number, number, number];
};

const TIMEOUT_MS = 10_000;

/** Places by name from a Photon API. */
export async function findPlaces(
  service: string,
  query: string,
  near: Position,
  signal: AbortSignal,
): Promise<Found[]> {
  const url = new URL(service, location.href);
  // A tenth of a degree is enough to rank by distance, and tells the service little.
  const parameters = { q: query, limit: '6', lat: near.lat.toFixed(1), lon: near.lng.toFixed(1) };
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  const found = await fetchJson(url, signal, TIMEOUT_MS);
  const { features } = found as GeoJSON.FeatureCollection<GeoJSON.Point, Properties>;

  return features.map(({ geometry, properties: { name, street, housenumber, city, state, country, extent } }) => {
    const address = [street, housenumber].filter(Boolean).join(' ');
    const [title = query, ...rest] = new Set([name, address, city, state, country].filter(Boolean));
    const [lng, lat] = geometry.coordinates as [number, number];
    const bounds: Found['bounds'] = extent && [extent[0], extent[3], extent[2], extent[1]];
    return { name: title, detail: rest.join(', '), lng, lat, bounds };
  });
}
