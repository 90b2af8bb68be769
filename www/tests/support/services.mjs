/** A loopback stand-in for the services that the app calls by default: AWS Terrain Tiles, OpenFreeMap and Photon. */

import { tileIn } from './cone.mjs';
import { json, reply, serve } from './server.mjs';

export { madeUpWorld, tyrolWorld } from './worlds.mjs';

const HOSTS = /^https:\/\/(s3\.amazonaws\.com|tiles\.openfreemap\.org|photon\.komoot\.io)\//;
/** The services' own paths. They do not overlap, so one server answers for all three hosts. */
const ELEVATION = '/elevation-tiles-prod/terrarium/';
const VECTOR_TILES = '/planet/20260101_001001_pt/';
const FINEST_ELEVATION = 15;
const FINEST_VECTOR_TILES = 14;

/** Each style's ground, and whether it raises the buildings as Liberty does. */
const STYLES = {
  positron: { ground: '#fff', raises: false },
  fiord: { ground: '#45516e', raises: false },
  liberty: { ground: '#f8f4f0', raises: true },
};

/** Without `glyphs`, MapLibre draws the labels in the system's font. */
function styleOf({ ground, raises }, origin) {
  const layer = (id, type, sourceLayer, rest) => ({
    id,
    type,
    source: 'openmaptiles',
    'source-layer': sourceLayer,
    ...rest,
  });
  const walls = {
    'fill-extrusion-color': '#ddd',
    'fill-extrusion-base': ['get', 'render_min_height'],
    'fill-extrusion-height': ['get', 'render_height'],
  };
  return {
    version: 8,
    sources: { openmaptiles: { type: 'vector', url: `${origin}/planet` } },
    layers: [
      { id: 'background', type: 'background', paint: { 'background-color': ground } },
      layer('building', 'fill', 'building', { minzoom: 12, paint: { 'fill-color': '#eaeae5' } }),
      layer('road', 'line', 'transportation', { paint: { 'line-color': '#e0e0e0' } }),
      ...(raises ? [layer('building-3d', 'fill-extrusion', 'building', { minzoom: 14, paint: walls })] : []),
      layer('label', 'symbol', 'place', { layout: { 'text-field': ['get', 'name'] } }),
    ],
  };
}

const vectorSourceOf = (origin) => ({
  tilejson: '3.0.0',
  tiles: [`${origin}${VECTOR_TILES}{z}/{x}/{y}.pbf`],
  minzoom: 0,
  maxzoom: FINEST_VECTOR_TILES,
  bounds: [-180, -85.05113, 180, 85.05113],
  attribution: 'OpenFreeMap © OpenMapTiles Data from OpenStreetMap',
  vector_layers: ['building', 'transportation', 'place'].map((id) => ({ id, fields: {} })),
});

/** A handler for JSON that links to the host by which it was asked for. */
const linking = (valueOf) => (request, response) => {
  const forwarded = request.headers['x-forwarded-host'];
  json(valueOf(forwarded ? `https://${forwarded}` : `http://${request.headers.host}`))(request, response);
};

const tiles = (type, finest, tileAt) => (request, response, missing) => {
  const [z, x, y] = tileIn(request.url);
  if (z > finest) return missing();
  reply(type, tileAt(z, x, y))(request, response);
};

const search = (places) => (request, response) => {
  const query = new URL(request.url, 'http://localhost').searchParams.get('q').toLowerCase();
  const features = places
    .filter(({ name }) => name.toLowerCase().includes(query))
    .map(({ lng, lat, ...properties }) => ({
      type: 'Feature',
      geometry: { type: 'Point', coordinates: [lng, lat] },
      properties,
    }));
  json({ type: 'FeatureCollection', features })(request, response);
};

/**
 * Serves a world of `worlds.mjs`. Beside the members of `serve`'s server it has:
 * - `standIn(context)`, after which a Playwright context's calls to the default hosts arrive here, its workers' too;
 * - `elevation`, the address of a TileJSON, and `buildings`, a template, for the command line, Node and Python.
 */
export async function serveServices(world) {
  const description = {
    tiles: [`${ELEVATION}{z}/{x}/{y}.png`],
    encoding: 'terrarium',
    tileSize: 256,
    maxzoom: FINEST_ELEVATION,
  };
  const styles = Object.entries(STYLES).map(([name, style]) => [
    `/styles/${name}`,
    linking((origin) => styleOf(style, origin)),
  ]);
  const server = await serve({
    '/elevation.json': linking((origin) => ({ ...description, tiles: [origin + description.tiles[0]] })),
    [ELEVATION]: tiles('image/png', FINEST_ELEVATION, world.elevationTile),
    ...Object.fromEntries(styles),
    '/planet': linking(vectorSourceOf),
    [VECTOR_TILES]: tiles('application/vnd.mapbox-vector-tile', FINEST_VECTOR_TILES, world.vectorTile),
    '/api': search(world.places),
  });

  async function forward(route) {
    const { host, pathname, search } = new URL(route.request().url());
    const answer = await fetch(server.url + pathname + search, { headers: { 'X-Forwarded-Host': host } });
    const [headers, body] = [Object.fromEntries(answer.headers), Buffer.from(await answer.arrayBuffer())];
    await route.fulfill({ status: answer.status, headers, body });
  }

  const routed = new WeakSet();
  return {
    ...server,
    elevation: `${server.url}/elevation.json`,
    buildings: `${server.url}${VECTOR_TILES}{z}/{x}/{y}.pbf`,
    async standIn(context) {
      if (routed.has(context)) return;
      routed.add(context);
      // The page, or this server, may be gone before the answer has come.
      await context.route(HOSTS, (route) => forward(route).catch(() => route.abort().catch(() => {})));
    },
  };
}
