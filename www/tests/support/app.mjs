import { existsSync, readFileSync } from 'node:fs';
import { after, afterEach, before } from 'node:test';
import { launch, openPage } from './browser.mjs';
import { repo, shared } from './folders.mjs';
import { encodePng, screenshot } from './pictures.mjs';
import { json, reply, serve } from './server.mjs';

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1440, height: 900 } };

/** No service of any kind: the app shows its sample. */
const ALONE = { elevation: [], basemaps: [], search: null };
export const TYROL = { elevation: [{ id: 'tyrol', name: 'Tyrol', source: '/tyrol/tiles.json' }] };

/**
 * Gives a test file a browser and the built app, as static files under a sub-path. `open(fragment, options)` loads it
 * with `options.config` as its `config.json` and, unless `options.wait` is false, waits for its shade.
 */
export function useApp() {
  const app = {
    async open(fragment = '', { config, wait = true, ...options } = {}) {
      app.server.mount('/some/where/config.json', json({ ...ALONE, ...config }));
      const page = await openPage(app.browser, `${app.url}#${fragment}`, { reducedMotion: 'reduce', ...options });
      if (wait) await settled(page);
      return page;
    },
  };
  before(async () => {
    if (!existsSync(repo('www/dist/index.html'))) throw new Error('The app is not built: run `cargo xtask app`.');
    app.server = await serve({ '/some/where/': repo('www/dist'), '/tyrol/': shared('terrain/tyrol'), '/cone/': cone });
    app.url = `${app.server.url}/some/where/`;
    app.browser = await launch();
  });
  afterEach(() => Promise.all(app.browser.contexts().map((context) => context.close())));
  after(() => Promise.all([app.browser.close(), app.server.close()]));
  return app;
}

/** Waits until the tiles are in and the newest state is drawn at the resolution that the app rests at. */
export async function settled(page) {
  await page.waitForFunction(() => window.shadecast?.shade.maxPixelRatio > 1 && !window.shadecast.map.isMoving());
  await page.evaluate(async () => {
    const { map, shade } = window.shadecast;
    do {
      await shade.whenIdle();
      await new Promise(requestAnimationFrame);
    } while (!map.loaded() || shade.maxPixelRatio <= 1);
  });
}

/** The map alone, without the interface over it. */
export const mapPicture = (page, name) => screenshot(page, name, { style: '#app { visibility: hidden }' });

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const clockOf = async (page) => (await page.locator('.clock').innerText()).replaceAll(/\s+/g, ' ').trim();
export const instantOf = (page) => page.evaluate(() => window.shadecast.shade.date.toISOString());

/** Clicks something and returns the file that it downloads. */
export async function download(page, locator) {
  const [file] = await Promise.all([page.waitForEvent('download'), locator.click()]);
  const path = await file.path();
  return { name: file.suggestedFilename(), path, bytes: readFileSync(path) };
}

/** A cone 1,500 m high and 3 km across on a plain at 0 N, 0 E, where the clock is the sun's. It casts pure blue shade. */
export const CONE = {
  view: 'map=10/0/0&tz=UTC&color=0000ff&opacity=1',
  config: { elevation: [{ id: 'cone', name: 'Cone', source: '/cone/tiles.json' }] },
};

const coneTiles = new Map();

export function cone(request, response) {
  if (request.url === '/tiles.json') {
    const description = {
      tiles: ['{z}/{x}/{y}'],
      tileSize: 256,
      encoding: 'terrarium',
      maxzoom: 11,
      attribution: 'A cone',
    };
    return json({ ...description, bounds: [-0.3, -0.3, 0.3, 0.3] })(request, response);
  }
  const [z, x, y] = request.url.slice(1).split('/').map(Number);
  const metres = (tile, pixel) => ((tile + (pixel + 0.5) / 256) / 2 ** z - 0.5) * 40_075_017;
  const rgb = (column, row) => {
    const height = Math.round(Math.max(1500 - Math.hypot(metres(x, column), metres(y, row)), 0));
    return [128 + (height >> 8), height & 255, 0];
  };
  if (!coneTiles.has(request.url)) coneTiles.set(request.url, encodePng(256, 256, rgb));
  reply('image/png', coneTiles.get(request.url))(request, response);
}

/** Where the pure blue pixels lie on average, from the middle of the picture. */
export function shadeCentre({ width, height, data }) {
  let [x, y, count] = [0, 0, 0];
  for (let i = 0; i < width * height; i++) {
    if (data[4 * i + 2] - data[4 * i] > 200) [x, y, count] = [x + (i % width), y + Math.floor(i / width), count + 1];
  }
  return { x: x / count - width / 2, y: y / count - height / 2, count };
}

/** Opens files, given by name and content, as the Data panel's button does. */
export function openFiles(page, files) {
  const list = Object.entries(files).map(([name, content]) => ({ name, mimeType: '', buffer: Buffer.from(content) }));
  return page.locator('input[type=file]').setInputFiles(list);
}

/** A GPX track with no times, through some `[lng, lat]`. */
export const gpx = (points) =>
  `<gpx version="1.1" creator="test"><trk><name>A walk</name><trkseg>${points
    .map(([lng, lat]) => `<trkpt lat="${lat}" lon="${lng}"/>`)
    .join('')}</trkseg></trk></gpx>`;

/** Over the sample's mountains. */
export const WALK = gpx(Array.from({ length: 80 }, (_, i) => [-84.3 + i / 1000, 36.27 + Math.sin(i / 12) / 100]));
