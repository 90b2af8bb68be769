/** Whole jobs in both Chromium and Firefox, against loopback stand-ins for the basemap, the search and the elevation. */

import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, suite, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import puppeteer from 'puppeteer-core';
import { assertConeShadow, cone, CONE, settled, shadeCentre } from './support/app.mjs';
import { decode, HEIGHT, probe, WIDTH } from './support/films.mjs';
import { launchFirefox } from './support/firefox.mjs';
import { chromiumOptions, decodePng, encodePng, json, output, pixel, reply, repo, serve } from './support/index.mjs';
import { needs } from './support/needs.mjs';

const MORNING = `${CONE.view}&t=2026-09-23T07:00`;
const PATIENCE_MS = 1000 * (process.env.SHADECAST_PATIENCE ?? 60);
const BROWSERS = {
  Chromium: () => puppeteer.launch(chromiumOptions(['--no-sandbox', '--force-prefers-reduced-motion'])),
  Firefox: launchFirefox,
};

const see = (page, text, within = '#app') => page.waitForSelector(`${within} ::-p-text(${text})`);
const press = (page, text, within = '#app') => page.locator(`${within} ::-p-text(${text})`).click();
const field = (label) => `::-p-xpath(//label[span="${label}"]/*[2])`;
const tryAgain = (page, topic) =>
  page.locator(`::-p-xpath(//*[@role="alert"][contains(., "${topic}")]//button[.="Try again"])`).click();

/** Does something, and returns the file that the browser then writes into the page's folder of downloads. */
async function download({ downloads }, act) {
  const known = readdirSync(downloads);
  await act();
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await setTimeout(50)) {
    const [name, ...others] = readdirSync(downloads).filter((each) => !known.includes(each));
    const path = name?.startsWith('shadecast-') && !/\.(part|crdownload)$/.test(name) && join(downloads, name);
    if (path && others.length === 0 && statSync(path).size > 0) return { name, path, bytes: readFileSync(path) };
  }
  throw new Error('Nothing was downloaded.');
}

async function take(page, what) {
  await press(page, what);
  const file = await download(page, () => press(page, 'Download'));
  file.summary = await page.$eval('.panel [role=status]', (element) => element.textContent);
  await page.locator('.panel [aria-disabled=false]').click();
  return file;
}

for (const [name, launch] of Object.entries(BROWSERS)) {
  suite(name, needs(name), () => {
    let browser, server;
    before(
      async () => ([browser, server] = await Promise.all([launch(), serve({ '/': repo('www/dist'), '/cone/': cone })])),
    );
    after(() => Promise.all([browser?.close(), server?.close()]));

    async function open(t, fragment, config) {
      server.mount('/config.json', json({ basemaps: [], search: null, ...config }));
      const downloads = mkdtempSync(output('downloads-'));
      const context = await browser.createBrowserContext({
        downloadBehavior: { policy: 'allow', downloadPath: downloads },
      });
      t.after(() => context.close());
      const page = Object.assign(await context.newPage(), { downloads });
      page.setDefaultTimeout(PATIENCE_MS);
      await page.setViewport({ width: 720, height: 640 });
      await page.goto(`${server.url}/#${fragment}`);
      await settled(page);
      return page;
    }

    test('the basemap, the elevation and the search each fail with a word, and recover', async (t) => {
      for (const path of ['/style', '/search', '/heights/']) server.mount(path, reply('text/plain', '', 400));
      const page = await open(t, MORNING, {
        elevation: [{ id: 'heights', name: 'Heights', source: '/heights/tiles.json' }],
        basemaps: [{ id: 'green', name: 'Green', style: '/style' }],
        search: '/search',
      });

      const source = { type: 'raster', tiles: [`${server.url}/green/{z}/{x}/{y}`], attribution: 'A meadow' };
      server.mount(
        '/green/',
        reply(
          'image/png',
          encodePng(8, 8, () => [0, 200, 0]),
        ),
      );
      server.mount(
        '/style',
        json({ version: 8, sources: { source }, layers: [{ id: 'a', type: 'raster', source: 'source' }] }),
      );
      await tryAgain(page, 'basemap');
      await see(page, 'A meadow');

      server.mount('/heights/', cone);
      await tryAgain(page, 'Heights');
      await see(page, 'A cone');
      await settled(page);
      assert.equal(await page.$('[role=alert]'), null);
      const picture = decodePng(Buffer.from(await page.screenshot({ path: output(`app/${name}.png`) })));
      assertConeShadow(shadeCentre(picture));
      assert.deepEqual(pixel(picture, 40, 300), [0, 200, 0, 255]);

      await page.type('[role=combobox]', 'Hut');
      await see(page, 'The search service failed');
      server.mount(
        '/search',
        json({ features: [{ geometry: { coordinates: [-0.02, 0] }, properties: { name: 'Hut' } }] }),
      );
      await page.keyboard.press('Enter');
      await see(page, 'Hut', '.panel');
      await see(page, 'In shade', '.panel');
    });

    test('a place’s answer is downloaded whole', async (t) => {
      const page = await open(t, 'pin=0/-0.02&tz=UTC&t=2026-09-23T07:00', CONE.config);
      await press(page, 'Export', '.panel');
      const answer = await download(page, () => press(page, 'This day, JSON'));
      assert.equal(answer.name, 'shadecast-0.00000_-0.02000-0m-2026-09-23.json');
      // The cone's top is 1,500 m up and 2,226 m east: 34°, which the sun reaches 136 minutes after 05:52.
      assert.match(JSON.parse(answer.bytes).intervals[0].start, /T08:0\d/);
    });

    test('a scene outlasts a reload, and its file and its markers’ export are downloaded whole', async (t) => {
      const page = await open(t, `${MORNING}&drawn=building/9/1000000:1000000:900:0:0:900/Shed`, CONE.config);
      const choose = async (path) => (await page.waitForSelector('input[type=file]')).uploadFile(path);
      writeFileSync(output(`${name}/huts.csv`), 'name,lat,lon\nWest,0,-0.03\nEast,0,0.03\n');
      await page.locator('button[aria-label=Data]').click();
      await choose(output(`${name}/huts.csv`));
      await see(page, '1 in shade, 0 unknown');
      await page.locator('button[aria-label=Data]').click();
      await see(page, 'Kept in this browser');
      await page.reload();
      await page.locator('button[aria-label=Data]').click();
      await see(page, 'huts.csv', '.panel');
      const scene = await download(page, () => press(page, 'Save scene'));
      await press(page, 'Start afresh', '.panel');
      await see(page, 'The scene is empty');
      await choose(scene.path);
      await see(page, 'Shed', '.panel');
      await press(page, 'huts.csv', '.panel');
      const { bytes } = await download(page, () => press(page, 'CSV', '.panel'));
      assert.equal(
        bytes.toString(),
        'name,lat,lon,stands_on,in_sun\nWest,0,-0.03,ground,false\nEast,0,0.03,ground,true\n',
      );
    });

    test('a still and a film in each format are downloaded whole', needs('FFmpeg'), async (t) => {
      const page = await open(t, MORNING, CONE.config);
      await page.locator('button[aria-label=Record]').click();
      await page.locator(field('Size')).fill(`${WIDTH}x${HEIGHT}`);
      await page.locator(field('Frame rate')).fill('10');
      await page.locator(field('Length in seconds')).click({ count: 3, offset: { x: 16, y: 20 } });
      await page.keyboard.type('1');
      const { x, y, count } = shadeCentre(decodePng((await take(page, 'PNG still')).bytes));
      const scale = page.viewport().width / WIDTH;
      assertConeShadow({ x: x * scale, y: y * scale, count });
      for (const format of ['mp4', 'webm', 'gif']) {
        await page.locator(field('Format')).fill(format);
        const film = await take(page, 'Record film');
        const [codec, ...shape] = probe(film.path);
        assert.match(`${film.name} ${codec}`, /mp4 h264$|webm vp[89]$|gif gif$/);
        assert.ok(film.name.endsWith(format) || /cannot encode/.test(film.summary), film.name);
        assert.deepEqual(shape, [WIDTH, HEIGHT, 10, 1], format);
        const frames = decode(film.path);
        const [early, late] = [frames[1], frames[8]].map((frame) => shadeCentre(frame, 150).x);
        assert.ok(early < -21 && late > 20, `the ${format}'s shadow went from ${early} to ${late} px`);
      }
    });
  });
}
