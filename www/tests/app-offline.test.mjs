/** The app without a network, as it ships: its own files, saved areas, and the way to a new release. */

import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test as inAnyBrowser } from 'node:test';
import { button, cone, CONE, gpx, mapPicture, openFiles, PHONE, settled, SHIPPED, useApp } from './support/app.mjs';
import { launchFirefox } from './support/firefox.mjs';
import { afterEach, test } from './support/in-chromium.mjs';
import { json, output, repo, screenshot, serve, shareDiffering } from './support/index.mjs';
import { needs } from './support/needs.mjs';
import { isKept, openInData, region } from './support/steps.mjs';
import { lngLatAt, STREET } from './support/town.mjs';

const app = useApp();
const INSTALLS = { serviceWorkers: 'allow', config: SHIPPED };
const isInstalled = (page) => page.waitForFunction(() => navigator.serviceWorker.controller?.state === 'activated');
const setDown = (isDown) => [app.server, app.services].forEach((server) => server.setDown(isDown));
afterEach(() => setDown(false));

async function visit(page, fragment, url = app.url) {
  await page.goto('about:blank');
  await page.goto(`${url}#${fragment}`);
}

const STREET_VIEW = 'map=16/47/11&t=2026-03-21T09:00Z';

/** A pin's answer, the panorama, a route and the shade, from a new visit. */
async function answers(page) {
  await visit(page, STREET_VIEW);
  await page.getByText('OpenFreeMap').waitFor();
  await app.go(page, 'pin=47.00001/11&t=2026-03-21T09:00Z');
  const pin = await region(page, 'Place').locator('.stack:not([aria-busy=true]) > .facts').first().innerText();
  await button(page, 'Panorama').tap();
  await page.locator('.panorama[aria-busy=false]').waitFor();
  await page.keyboard.press('ArrowUp');
  const ridge = await page.getByRole('dialog').getByRole('status').innerText();
  await page.keyboard.press('Escape');
  await openInData(page, { 'walk.gpx': gpx([lngLatAt(-60, 0), lngLatAt(60, 2)]) });
  const route = await region(page, 'Route').locator('.headline').first().innerText();
  // The file's card pushes the button down as it fills, and a tap at that moment would miss.
  await button(page, 'Show it on the map').waitFor();
  await button(page, 'Remove route').tap();
  await page.getByText('Removed: the route.').waitFor();
  // By now all that loads on demand is there.
  await app.go(page, STREET_VIEW);
  await settled(page);
  return { shade: await mapPicture(page), texts: [pin, ridge, route] };
}

test('a saved area resumes, answers offline as online, leaves other ground hatched, and is removed with Undo', async () => {
  const page = await app.open(STREET_VIEW, { ...INSTALLS, ...PHONE });
  await button(page, 'Map').tap();
  await button(page, 'Use offline').tap();
  await button(page, 'Save this area').tap();
  const [, estimate, tiles] = /About ([\d.]+) MB in (\d+) tiles/.exec(await page.getByText(/^About/).innerText());
  await page.getByLabel('Name').fill('<b>Home</b>');
  await screenshot(page, 'offline/offer');

  const asked = () => app.services.requests.length;
  const before = asked();
  const breaking = setInterval(() => asked() > before + 60 && app.services.setDown(true), 1);
  await button(page, 'Save').tap();
  await page.getByText('The area is not saved. Check the connection').waitFor();
  clearInterval(breaking);
  setDown(false);
  const interrupted = asked();
  await button(page, 'Resume').tap();
  await page.getByText('is saved, and works without a network').waitFor();
  assert.ok(asked() - interrupted < tiles - 60, `${asked() - interrupted} of ${tiles} tiles were fetched on resuming`);
  const card = page.getByRole('group', { name: '<b>Home</b>' });
  const size = /([\d.]+) MB, saved on/.exec(await card.innerText())[1];
  assert.ok(size > estimate / 2 && size < 2 * estimate, `${size} MB, after an estimate of ${estimate}`);
  await page.getByText('does not promise to keep saved areas').waitFor();
  await screenshot(page, 'offline/saved');
  await card.getByRole('button', { name: 'Remove' }).tap();
  await button(page, 'Undo').tap();
  await card.waitFor();

  app.server.requests.length = 0;
  const online = await answers(page);
  const settings = (path) => /\/(config\.json|sw\.js)$/.test(path);
  assert.deepEqual(
    app.server.requests.filter((path) => !settings(path)),
    [],
  );
  setDown(true);
  const offline = await answers(page);
  assert.deepEqual(offline.texts, online.texts);
  assert.equal(shareDiffering(offline.shade, online.shade), 0);

  await visit(page, 'map=14/45.99/7.7&t=2026-03-21T09:00Z');
  await page.getByText('Some elevation did not load').waitFor();
  await settled(page);
  await screenshot(page, 'offline/elsewhere');
  const { data } = await mapPicture(page);
  assert.ok(
    data.every((value, index) => index % 4 !== 0 || value < 235),
    'some ground looks sunny',
  );
  assert.equal(await page.getByRole('alert').count(), 1);
  await button(page, 'Map').tap();
  await button(page, 'Use offline').tap();
  await card.getByRole('button', { name: 'Show' }).tap();
  await page.waitForURL(/map=1[56][.\d]*\/4[67]\./);
  await settled(page);
  assert.equal(await page.evaluate(() => window.shadecast.shade.progress.failed), 0);
  await button(page, 'Map').tap();
  await button(page, 'Use offline').tap();
  await card.getByRole('button', { name: 'Remove' }).tap();
  await page.getByRole('status').filter({ hasText: 'Removed' }).getByRole('button', { name: 'Got it' }).tap();
  const areaCaches = () => page.evaluate(async () => (await caches.keys()).filter((name) => name.includes('area')));
  while ((await areaCaches()).length > 0) await page.waitForTimeout(100);
});

test('a saved route has the same sun offline', async () => {
  const link = 'map=11/0/0&tz=UTC&t=2026-09-23T07:00Z';
  const page = await app.open(link, {
    serviceWorkers: 'allow',
    config: CONE.config,
    viewport: { width: 400, height: 640 },
  });
  await openInData(page, {
    'tour.gpx': gpx([
      [-0.04, 0],
      [-0.02, 0],
      [0.1, -0.05],
    ]),
  });
  const sun = () => region(page, 'Route').locator('.headline').innerText();
  const online = await sun();
  assert.match(online, /^[5-9]\d% of 16/);
  await button(page, 'Use offline').click();
  await button(page, 'Save the route').click();
  await button(page, 'Save').click();
  await page.getByText('“tour.gpx” is saved').waitFor();
  setDown(true);
  await page.reload();
  await button(page, 'Data').click();
  await button(page, 'tour.gpx').click();
  assert.equal(await sun(), online);
});

test('an area of version 1 is listed, and neither a wide view nor a service with other terms is saved', async () => {
  const elevation = [
    { id: 'cone', name: 'Cone', source: '/cone/tiles.json' },
    { id: 'other', name: 'Other', source: app.services.elevation },
  ];
  const page = await app.open('map=2/0/0', { serviceWorkers: 'allow', config: { elevation } });
  await page.evaluate(async () => {
    const area = { version: 1, id: 'a', name: 'Hut', boxes: [[0, 0, 0.1, 0.1]], elevation: 'aws', styles: [] };
    const cache = await caches.open('shadecast-area-a');
    await cache.put('https://shadecast.invalid/area.json', Response.json({ ...area, saved: '2027-01-02' }));
  });
  await button(page, 'Map').click();
  await button(page, 'Use offline').click();
  await page.getByRole('group', { name: 'Hut' }).getByText('saved on 2027-01-02').waitFor();
  await button(page, 'Save this area').click();
  await page.getByText('needs over 6,000 tiles').waitFor();
  await app.go(page, 'map=12/0/0&dem=other');
  await page.getByText('The terms of the elevation “Other” may not allow').waitFor();
  assert.ok(await button(page, 'Save this area').isDisabled());
});

test('a new release waits until it is asked for and no other tab is open, and the scene stays', async () => {
  const site = mkdtempSync(output('site-'));
  cpSync(repo('www/dist'), site, { recursive: true });
  app.server.mount('/releases/', site);
  app.server.mount('/releases/config.json', json({ elevation: [], basemaps: [], search: null }));
  const url = `${app.server.url}/releases/`;
  const context = await app.browser.newContext({ viewport: { width: 480, height: 480 } });
  const page = await context.newPage();
  await page.goto(url);
  await isInstalled(page);
  await button(page, 'Data').click();
  await openFiles(page, { 'street.geojson': JSON.stringify(STREET) });
  await isKept(page);

  const edit = (name, from, to) =>
    writeFileSync(join(site, name), readFileSync(join(site, name), 'utf8').replace(from, to));
  edit('index.html', '<title>Shadecast', '<title>Next');
  edit('sw.js', /(index\.html.,revision:.)/, '$1next');
  await page.reload();
  await button(page, 'Update').waitFor();
  assert.equal(await page.title(), 'Shadecast');
  const other = await context.newPage();
  await other.goto(`${url}icon.svg`);
  await button(page, 'Update').click();
  await page.getByText('other tabs first').waitFor();
  await other.close();
  await button(page, 'Update').click();
  await page.waitForFunction(() => document.title === 'Next');
  await button(page, 'Data').click();
  await page.getByRole('group', { name: 'street.geojson' }).waitFor();
  const session = await context.newCDPSession(page);
  const { errors, manifest } = await session.send('Page.getAppManifest');
  assert.deepEqual([errors, manifest.startUrl, manifest.display], [[], url, 'kStandalone']);
});

inAnyBrowser(
  'in Firefox the app opens offline, shades a saved area, and Back closes its panel',
  needs('Firefox'),
  async (t) => {
    const [browser, server] = await Promise.all([launchFirefox(), serve({ '/': repo('www/dist'), '/cone/': cone })]);
    t.after(() => Promise.all([browser.close(), server.close()]));
    server.mount('/config.json', json({ basemaps: [], search: null, ...CONE.config }));
    const page = await browser.newPage();
    page.setDefaultTimeout(90_000);
    await page.setViewport({ width: 720, height: 640 });
    const link = `${server.url}/#map=12/0/0&tz=UTC&t=2026-09-23T07:00`;
    await page.goto(link);
    await page.locator('button[aria-label=Map]').click();
    for (const text of ['Use offline', 'Save this area']) await page.locator(`#app ::-p-text(${text})`).click();
    await page.locator('::-p-xpath(//button[.="Save"])').click();
    await page.waitForSelector('::-p-text(works without a network)');
    await page.evaluate(() => history.back());
    await page.waitForSelector('.panel[aria-label=Map]');

    server.setDown(true);
    await page.goto('about:blank');
    await page.goto(link);
    await settled(page);
    const { terrain, progress } = await page.evaluate(({ shade } = window.shadecast) => ({
      terrain: shade.terrain.info.name,
      progress: shade.progress,
    }));
    assert.ok(
      !/sample|Cumberland/i.test(terrain) && progress.loaded > 0 && progress.failed === 0,
      JSON.stringify(progress),
    );
  },
);
