/** Elevation that hangs, fails and comes back. */

import assert from 'node:assert/strict';
import {
  assertConeShadow,
  button,
  cone,
  CONE,
  PHONE,
  mapPicture,
  settled,
  shadeCentre,
  useApp,
} from './support/app.mjs';
import { json, pixel, reply, screenshot, shareDiffering } from './support/index.mjs';
import { beforeEach, test } from './support/in-chromium.mjs';

const app = useApp();
const MORNING = `${CONE.view}&t=2026-09-23T07:00`;
const config = {
  elevation: [{ id: 'heights', name: 'Heights', source: '/heights/tiles.json' }],
  basemaps: [{ id: 'white', name: 'White', style: '/white' }],
};
const WHITE = {
  version: 8,
  sources: {},
  layers: [{ id: 'a', type: 'background', paint: { 'background-color': '#fff' } }],
};

beforeEach(() => app.server.mount('/white', json(WHITE)));

/** Serves the cone, but keeps the requests that `holds` picks waiting until the function that it returns is called. */
function hang(holds) {
  const held = [];

  app.server.mount('/heights/', (...call) => (holds(call[0].url) ? held.push(call) : cone(...call)));
  return () => (app.server.mount('/heights/', cone), held.forEach((call) => cone(...call)));
}

/** The share of the map that is the bare white basemap, which is how sunny ground looks. */
async function sunny(page, name) {
  await page.waitForFunction(() => window.shadecast?.map.getLayer('a') && window.shadecast.shade.terrain);
  const picture = await mapPicture(page, name);
  const pixels = Array.from({ length: picture.width * picture.height }, (_, i) =>
    pixel(picture, i % picture.width, i / picture.width),
  );
  return pixels.filter(([red]) => red > 250).length / pixels.length;
}

test('ground whose tiles hang is hatched, not sunny, and a notice says so before any time-out', async () => {
  const release = hang((url) => url !== '/tiles.json');
  const page = await app.open(MORNING, { config, wait: false });
  await page.getByRole('alert').filter({ hasText: 'slow to come' }).waitFor();
  assert.equal(await sunny(page, 'app/hanging'), 0);
  release();
  await settled(page);
  assert.equal(await page.getByRole('alert').count(), 0);
  assert.ok((await sunny(page)) > 0.99);
  assertConeShadow(shadeCentre(await mapPicture(page)));
  assert.equal(shareDiffering(await mapPicture(page), await mapPicture(await app.open(MORNING, { config }))), 0);
});

test('a description that hangs does not hold up the app, and its terrain is shown when it comes', async () => {
  const release = hang(() => true);
  const page = await app.open(MORNING, { config, wait: false });
  await page.getByRole('alert').filter({ hasText: '“Heights” has not answered yet' }).waitFor();
  await settled(page);
  assert.equal(await sunny(page), 0);
  release();
  await page.getByText('A cone').waitFor();
  await settled(page);
  assertConeShadow(shadeCentre(await mapPicture(page)));
  assert.equal(await page.getByRole('alert').count(), 0);
});

test('a link keeps its view, time and pin while its source is down, and Back leaves the sample', async () => {
  const link = 'map=10/0/0&t=2026-09-23T07:00:00Z&pin=0/-0.02&color=0000ff&opacity=1';
  const down = reply('text/plain', '', 403);
  let page;
  for (const fails of [(url) => url !== '/tiles.json', () => true]) {
    app.server.mount('/heights/', (...call) => (fails(call[0].url) ? down : cone)(...call));
    page = await app.open(link, { config: { ...config, basemaps: [] }, viewport: PHONE.viewport, wait: false });
    const notice = page.getByRole('alert').filter({ hasText: '“Heights” is not available' });
    assert.doesNotMatch(await notice.innerText(), /http|403|\d\/\d/);
    assert.match(await notice.textContent(), /403/);
    await settled(page);
    assert.equal(await page.getByRole('alert').count(), 1);
    await page.getByRole('slider', { name: 'Time of day' }).press('ArrowRight');
    await page.waitForURL(`${app.url}#${link.replace('07:00', '07:01')}`);
  }
  await screenshot(page, 'app/source-down');
  await button(page, 'Show the sample').click();
  await page.waitForURL(/map=11.6\/36.3029\/-84.2458.*dem=sample/);
  await page.goBack();
  await button(page, 'Try again').waitFor();
  app.server.mount('/heights/', cone);
  await page.reload();
  await settled(page);
  assertConeShadow(shadeCentre(await mapPicture(page)));
});

test('after failing tiles in 3D, trying again gives what a fresh load does, in the place panel too', async () => {
  const link = 'map=11/0/0/0/60&terrain=1&t=2026-09-23T07:00Z&pin=0/-0.02&color=0000ff&opacity=1';
  const options = { config, viewport: { width: 400, height: 640 } };
  const down = reply('text/plain', '', 503);
  app.server.mount('/heights/', (...call) => (/^\/1[01]\//.test(call[0].url) ? down : cone)(...call));
  const page = await app.open(link, options);
  assert.match(await page.getByRole('alert').innerText(), /^Some elevation did not load.*server has a problem/);
  await page.evaluate(() => {
    const { map } = window.shadecast;
    map.fire('click', {
      point: map.project([-0.02, 0]),
      lngLat: map.getCenter(),
      originalEvent: new MouseEvent('click'),
    });
  });
  const panel = page.getByRole('region', { name: 'Place' });
  await panel.getByText('The elevation around this place did not load').waitFor();
  await settled(page);
  await screenshot(page, 'app/tiles-down');

  app.server.mount('/heights/', cone);
  await button(page.locator('.notices'), 'Try again').click();
  await panel.getByText('In shade').waitFor();
  await button(page, 'Close').click();
  await app.go(page, link);
  await settled(page);
  assert.equal(await page.getByRole('alert').count(), 0);
  const healed = await mapPicture(page, 'app/healed');
  assert.equal(shareDiffering(healed, await mapPicture(await app.open(link, options), 'app/fresh')), 0);
});

test('a dismissed notice of failing tiles stays away, and a place is answered once they come by themselves', async () => {
  app.server.mount('/heights/', (...call) =>
    (call[0].url.startsWith('/11/') ? reply('text/plain', '', 400) : cone)(...call),
  );
  const page = await app.open(MORNING, { config });
  await button(page, 'Dismiss').click();
  for (const view of ['7/0/0', '10/0.05/0.05']) {
    await app.go(page, `map=${view}&t=2026-09-23T09:00Z`);
    await settled(page);
  }
  assert.ok((await page.evaluate(() => window.shadecast.shade.progress.failed)) > 0);
  assert.equal(await page.getByRole('alert').count(), 0);

  await page.locator('.maplibregl-canvas').press('Enter');
  await page.getByText('The elevation around this place did not load').waitFor();
  await settled(page);
  app.server.mount('/heights/', cone);
  await page.evaluate(() => dispatchEvent(new Event('online')));
  await page.locator('.skyline').waitFor();
});

test('coarse ground stands in only until the finer tiles are seen to hang', async () => {
  const release = hang((url) => /^\/(9|1\d)\//.test(url));
  const page = await app.open(MORNING.replace('map=10', 'map=6'), { config });
  await app.go(page, MORNING);
  await page.getByRole('alert').filter({ hasText: 'slow to come' }).waitFor();
  while ((await sunny(page)) > 0) await page.waitForTimeout(200);
  release();
  await settled(page);
  assert.ok((await sunny(page)) > 0.99);
});

test('a measure heals with the shade', async () => {
  app.server.mount('/heights/', (...call) =>
    (call[0].url.startsWith('/11/') ? reply('text/plain', '', 400) : cone)(...call),
  );
  const page = await app.open('map=11/0/0&mode=sky', { config, viewport: { width: 300, height: 400 }, wait: false });
  const failure = page.getByText('Part of this map could not be worked out');
  await failure.waitFor();
  app.server.mount('/heights/', cone);
  await page.evaluate(() => dispatchEvent(new Event('online')));
  await failure.waitFor({ state: 'detached' });
  await page.getByRole('alert').waitFor({ state: 'detached' });
});

test('a still gives up on a basemap that hangs, and says so', async () => {
  const sources = { slow: { type: 'raster', tiles: [`${app.server.url}/never/{z}/{x}/{y}`] } };
  app.server.mount('/white', json({ ...WHITE, sources, layers: [{ id: 'a', type: 'raster', source: 'slow' }] }));
  app.server.mount('/never/', () => {});
  hang(() => false);
  const page = await app.open('map=0/0/0', {
    config,
    wait: false,
    hasTouch: false,
    viewport: { width: 256, height: 480 },
  });
  await button(page, 'Record').click();
  await page.clock.install();
  await button(page, 'PNG still').click();
  const problem = page.getByText('The basemap has not answered for 20 s');
  while (!(await problem.isVisible())) await page.clock.fastForward(21_000);
  assert.ok(await button(page, 'PNG still').isEnabled());
});
