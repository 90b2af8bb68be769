import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { launch, openPage } from './browser.mjs';
import { cone } from './cone.mjs';
import { output, repo, shared } from './folders.mjs';
import { encodePng, screenshot, shareDiffering } from './pictures.mjs';
import { json, reply, serve } from './server.mjs';
import { madeUpWorld, serveServices } from './services.mjs';
import { after, afterEach, before } from './in-chromium.mjs';

export { assertConeShadow, cone, shadeCentre } from './cone.mjs';

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1440, height: 900 } };

/** The `config.json` that the app ships with. The default services then answer from `services.mjs`. */
export const SHIPPED = Symbol('shipped');
/** No service of any kind: the app shows its sample. */
const ALONE = { elevation: [], basemaps: [], search: null };
export const TYROL = { elevation: [{ id: 'tyrol', name: 'Tyrol', source: '/tyrol/tiles.json' }] };
/** Level ground all over the world. */
const plain = { tiles: ['/plain/{z}/{x}/{y}'], tileSize: 256, maxzoom: 1 };
export const PLAIN = { elevation: [{ id: 'plain', name: 'Plain', source: plain }] };

/** Runs in a page of the app's origin. */
function forgetScene() {
  localStorage.removeItem('shadecast.scene.link');
  return new Promise((done) => (indexedDB.deleteDatabase('shadecast').onsuccess = done));
}

/**
 * Gives a test file a browser and the built app, as static files under a sub-path. `open(fragment, options)` loads it
 * with `options.config` as its `config.json` and, unless `options.wait` is false, waits for its shade. The
 * visitor has been here before, unless `options.newcomer` is set. `services` is the stand-in, which serves `world`.
 */
export function useApp(world = madeUpWorld(), startBrowser = launch) {
  // A new browser window costs as much as loading the app, so tests that need no settings of their own share one.
  let common;
  const app = {
    async open(
      fragment = '',
      { config, wait = true, newcomer = false, viewport = { width: 480, height: 480 }, ...options } = {},
    ) {
      const shipped = reply('application/json', readFileSync(repo('www/dist/config.json')));
      app.server.mount('/some/where/config.json', config === SHIPPED ? shipped : json({ ...ALONE, ...config }));
      const blank = () => openPage(app.browser, 'about:blank', { reducedMotion: 'reduce', viewport, ...options });
      const page = Object.keys(options).length > 0 ? await blank() : (common ??= await blank());
      if (config === SHIPPED) await app.services.standIn(page.context());
      await page.goto(`${app.server.url}/blank`);
      await page.evaluate((told) => localStorage.setItem('shadecast.welcomed', told), !newcomer);
      await page.evaluate(forgetScene);
      await page.setViewportSize(viewport);
      page.problems.length = 0;
      await page.goto(`${app.url}#${fragment}`);
      if (wait) await settled(page);
      return page;
    },
    /** Follows a link within the page. */
    go: (page, fragment) =>
      page.evaluate((hash) => {
        // The address lags behind the map, and may still be this link.
        if (location.hash === `#${hash}`) history.replaceState(history.state, '', '#');
        return new Promise((done) => ((onhashchange = () => setTimeout(done)), (location.hash = hash)));
      }, fragment),
  };
  before(async () => {
    if (!existsSync(repo('www/dist/index.html'))) throw new Error('The app is not built: run `cargo xtask app`.');
    app.server = await serve({ '/some/where/': repo('www/dist'), '/tyrol/': shared('terrain/tyrol'), '/cone/': cone });
    app.server.mount(
      '/plain/',
      reply(
        'image/png',
        encodePng(256, 256, () => [128, 100, 0]),
      ),
    );
    app.server.mount('/blank', reply('text/html', '<!doctype html>'));
    app.url = `${app.server.url}/some/where/`;
    app.services = await serveServices(world);
    app.browser = await startBrowser();
  });
  afterEach(() =>
    Promise.all(app.browser.contexts().map((context) => context === common?.context() || context.close())),
  );
  after(() => Promise.all([app.browser.close(), app.server.close(), app.services.close()]));
  return app;
}

/** Waits until the tiles are in and the newest state is drawn at the resolution that the app rests at. */
export async function settled(page) {
  await page.waitForFunction(() => window.shadecast?.shade.maxPixelRatio > 1 && !window.shadecast.map.isMoving());
  await page.evaluate(async () => {
    const { map, shade } = window.shadecast;
    do {
      await shade.whenIdle();
      map.triggerRepaint();
      await map.once('idle');
    } while (shade.maxPixelRatio <= 1);
  });
}

/** The map alone, without the interface over it. */
export const mapPicture = (page, name) =>
  screenshot(page, name, { style: '#app, .study-label { visibility: hidden }' });

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const clockOf = async (page) => (await page.locator('.clock').innerText()).replaceAll(/\s+/g, ' ').trim();
export const instantOf = (page) => page.evaluate(() => window.shadecast.shade.date.toISOString());

/** Real touch events. Each call is one event, such as `touchStart`, with the points that are down, and then a frame. */
export async function finger(page) {
  const session = await page.context().newCDPSession(page);
  const touch = async (type, ...touchPoints) => {
    await session.send('Input.dispatchTouchEvent', { type, touchPoints });
    await page.evaluate(() => new Promise(requestAnimationFrame));
  };
  // Several taps follow each other at once, however slow the page is.
  touch.tap = (point, times = 1) =>
    Promise.all(Array.from({ length: times }, () => [touch('touchStart', point), touch('touchEnd')]).flat());
  return touch;
}

/** The middle of what a locator shows. */
export async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Clicks something and returns the file that it downloads. */
export async function download(page, locator) {
  const [file] = await Promise.all([page.waitForEvent('download'), locator.click()]);
  const path = await file.path();
  return { name: file.suggestedFilename(), path, bytes: readFileSync(path) };
}

/** A view of the cone, which casts pure blue shade. */
export const CONE = {
  view: 'map=10/0/0&tz=UTC&color=0000ff&opacity=1',
  config: { elevation: [{ id: 'cone', name: 'Cone', source: '/cone/tiles.json' }] },
};

/** Starts `shadecast serve --offline`, and checks that it says the world is out of reach and shades the sample. */
export async function checkOfflineServer(browser, program) {
  const options = ['--offline', '--port', '0', '--cache-dir', mkdtempSync(output('cache-'))];
  const server = spawn(program, ['serve', ...options], { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const [url] = /http:\S+/.exec(await once(createInterface(server.stdout), 'line'));
    const page = await openPage(browser, `${url}#t=2026-09-23T12:15Z`);
    assert.match(await page.getByRole('alert').filter({ hasText: 'built-in sample' }).textContent(), /offline/);
    await page.getByText('U.S. Geological Survey').waitFor();
    await settled(page);
    const morning = await mapPicture(page);
    await page.getByRole('slider', { name: 'Time of day' }).fill('780');
    await settled(page);
    assert.ok(shareDiffering(morning, await mapPicture(page)) > 0.2);
    await page.close();
  } finally {
    server.kill();
  }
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
