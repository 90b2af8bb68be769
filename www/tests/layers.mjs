// What the tests of the MapLibre layers share: one browser, the test page, and analytic terrain.
import { readFileSync } from 'node:fs';
import { bundlePage, decodePng, encodePng, launch, needs, openPage, repo, serve, shared } from './support/index.mjs';

/** A view of the built-in sample with long shadows. */
export const SAMPLE = { center: [-84.2458, 36.3029], zoom: 11 };
export const EVENING = '2026-09-23T22:30:00Z';

/** Starts a browser, and a server of `www/tests/pages/layers.js` and the terrains, unless there is no Chromium. */
export async function startLayers() {
  if (needs('Chromium').skip) return {};
  const routes = { '/': await bundlePage('www/tests/pages/layers.js'), '/sample': repo('tiles-cache/sample') };
  if (process.env.SHADECAST_SHARED) routes['/tyrol'] = shared('terrain/tyrol');
  const [browser, server] = await Promise.all([launch(), serve(routes)]);
  return {
    server,
    open: (options, url = server.url) => openPage(browser, url, { viewport: { width: 400, height: 300 }, ...options }),
    close: () => Promise.all([browser.close(), server.close()]),
  };
}

/** Shows the sample's evening shade. */
export const showSample = (page, view = {}, options = {}) =>
  page.evaluate(
    ([view, options]) => window.show(view, options),
    [
      { ...SAMPLE, ...view },
      { source: '/sample/tiles.json', date: EVENING, ...options },
    ],
  );

/** For `before`: the page's WebGL has no extension for floats. */
export function hideFloatExtensions() {
  const { getExtension, getSupportedExtensions } = WebGL2RenderingContext.prototype;
  Object.assign(WebGL2RenderingContext.prototype, {
    getExtension(name) {
      return /float/i.test(name) ? null : getExtension.call(this, name);
    },
    getSupportedExtensions() {
      return getSupportedExtensions.call(this).filter((name) => !/float/i.test(name));
    },
  });
}

/** For `before`: keeps `window.glObjects`, the live ones of each kind, and `window.wasmMemory`. */
export function countGlObjects() {
  const { prototype } = WebGL2RenderingContext;
  window.glObjects = {};
  for (const kind of ['Buffer', 'Framebuffer', 'Program', 'Shader', 'Texture', 'VertexArray']) {
    for (const [verb, change] of Object.entries({ create: 1, delete: -1 })) {
      const call = prototype[verb + kind];
      prototype[verb + kind] = function (...parameters) {
        window.glObjects[kind] = (window.glObjects[kind] ?? 0) + change;
        return call.apply(this, parameters);
      };
    }
  }
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (...parameters) => {
    const instance = await instantiate(...parameters);
    window.wasmMemory ??= instance.exports.memory;
    return instance;
  };
}

const EQUATOR = 40_075_016.686;

/** A handler for `/{z}/{x}/{y}.png`: Terrarium tiles of `height(east, north)`, in metres from 0° N, 0° E. */
export function land(height) {
  const made = new Map();
  return (request, response) => {
    const [z, x, y] = request.url.match(/\d+/g).map(Number);
    const metres = (tile, pixel) => ((tile + (pixel + 0.5) / 256) / 2 ** z - 0.5) * EQUATOR;
    const rgb = (column, row) => {
      const value = Math.round((height(metres(x, column), -metres(y, row)) + 32_768) * 256);
      return [value >> 16, (value >> 8) & 255, value & 255];
    };
    if (!made.has(request.url)) made.set(request.url, encodePng(256, 256, rgb));
    response.writeHead(200, { 'Content-Type': 'image/png' }).end(made.get(request.url));
  };
}

/** The cases of one of the reference's lists, each with its image and the map view that shows exactly that. */
export function reference(name) {
  const northing = (lat) => Math.atanh(Math.sin((lat * Math.PI) / 180));
  return JSON.parse(readFileSync(shared('reference', `${name}.json`))).map((entry) => {
    const [[west, south, east, north], [width, height]] = [entry.bounds, entry.size];
    const lat = (Math.asin(Math.tanh((northing(south) + northing(north)) / 2)) * 180) / Math.PI;
    const view = { center: [(west + east) / 2, lat], zoom: Math.log2((width / 512) * (360 / (east - west))) };
    const truth = decodePng(readFileSync(shared('reference', entry.image)), { skipRescale: true });
    return { ...entry, view, viewport: { width, height }, truth };
  });
}
