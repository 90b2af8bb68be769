/** The pin: what the map, the ruler, the panel and the exports say of it is one answer, for what the fields show. */

import assert from 'node:assert/strict';
import {
  button,
  clockOf,
  download,
  mapPicture,
  PHONE,
  PLAIN,
  settled,
  shadeCentre,
  SHIPPED,
  TYROL,
  useApp,
} from './support/app.mjs';
import { encodePng, needsShared, reply, screenshot } from './support/index.mjs';
import { test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

const app = useApp();
const TALL = { viewport: { width: 400, height: 800 } };
const choose = (page, name) => page.getByRole('radio', { name, exact: true }).check();
const labels = (page) => page.locator('.sun-lines text').allTextContents();

test('the lines and the ruler show when the sun really reaches Innsbruck', needsShared, async () => {
  const page = await app.open('pin=47.268/11.393&t=2026-12-21T09:00', { ...PHONE, config: TYROL });
  const clocks = (await page.locator('.facts dd').first().innerText()).match(/\d\d:\d\d/g);
  const [first, last] = [clocks[0], clocks.at(-1)];
  assert.match(first, /^09:3\d$/);
  await screenshot(page, 'app/innsbruck-pin');
  await button(page, 'Close').click();
  assert.deepEqual(await labels(page), [`↑ ${first}`, `↓ ${last}`]);
  assert.equal(await page.locator('.sun-lines .sun.down').count(), 1);
  const [ruler, hidden] = await Promise.all(
    ['.ruler.day', '.hidden-sun'].map((name) => page.locator(name).first().boundingBox()),
  );
  const minutes = [hidden.x, hidden.x + hidden.width].map((x) => (1440 * (x - ruler.x)) / ruler.width);
  assertWithin(minutes[0] - 478, 1, 'minutes where the hidden sun begins');
  assertWithin(minutes[1] - 540 - Number(first.slice(3)), 1, 'minutes where it ends');

  await app.go(page, 'map=13/47.268/11.393&t=2026-12-21T09:00');
  assert.deepEqual(await labels(page), ['↑ 07:58', '↓ 16:26', 'Flat horizon']);
});

test('an export that follows a new height or pin at once is of that height and pin', async () => {
  const page = await app.open('pin=0/0.03&tz=UTC&t=2026-09-23T12:00', { ...TALL, config: SHIPPED });
  await choose(page, 'Export');
  const json = button(page, 'This day, JSON');
  const before = JSON.parse((await download(page, json)).bytes);
  // Both happen in one task, so that no survey can come between them.
  const exportAfter = (change) =>
    download(page, { click: () => json.evaluate((element, text) => (eval(text), element.click()), `(${change})()`) });

  const raised = await exportAfter(() => {
    const input = document.querySelector('.panel input[type=number]');
    input.value = 900;
    input.dispatchEvent(new Event('input'));
  });
  assert.equal(raised.name, 'shadecast-0.00000_0.03000-900m-2026-09-23.json');
  assert.ok(JSON.parse(raised.bytes).horizon_deg[270] < before.horizon_deg[270] - 10);

  const moved = await exportAfter(() => {
    history.replaceState(null, '', '#pin=0/-0.03&tz=UTC&t=2026-09-23T12:00');
    dispatchEvent(new Event('popstate'));
  });
  assert.equal(moved.name, 'shadecast-0.00000_-0.03000-0m-2026-09-23.json');
  assertWithin(
    JSON.parse(moved.bytes).horizon_deg[90] - before.horizon_deg[270],
    0.002,
    'degrees of the mirrored skyline',
  );
});

test('a number out of range gets a message, and meanwhile no answer shows and no button acts', async () => {
  const page = await app.open('pin=0/0.03&t=2026-09-23T12:00', { ...TALL, config: SHIPPED });
  await choose(page, 'Energy');
  const [azimuth, headline] = [page.getByLabel('Azimuth'), page.locator('.headline', { hasText: 'kWh' })];
  const south = await headline.innerText();
  await azimuth.fill('-45');
  assert.equal(await page.getByRole('alert').innerText(), 'Enter a number from 0 to 360.');
  assert.equal(await headline.isVisible(), false);
  await screenshot(page, 'app/unsound-field');
  await azimuth.fill('90');
  await headline.filter({ hasNotText: south }).waitFor();

  await button(page, 'Record').click();
  const length = page.getByLabel('Length');
  await length.selectText();
  await page.keyboard.type('180');
  await button(page, 'Record film').click();
  assert.equal(await page.getByRole('alert').innerText(), 'Enter a number from 1 to 120.');
  assert.deepEqual([await length.inputValue(), await button(page, 'Cancel').count()], ['180', 0]);
  await button(page, 'Close').click();
  await button(page, 'Record').click();
  assert.equal(await length.inputValue(), '12');
});

test('ground below sea level is the sea’s surface, until the switch makes it land', async () => {
  app.server.mount(
    '/deep/',
    reply(
      'image/png',
      encodePng(256, 256, () => [127, 206, 0]),
    ),
  );
  const source = { tiles: ['/deep/{z}/{x}/{y}'], tileSize: 256, maxzoom: 1, encoding: 'terrarium' };
  const page = await app.open('pin=0/-30', { ...TALL, config: { elevation: [{ id: 'deep', name: 'Deep', source }] } });
  await page.getByText('0 m', { exact: true }).waitFor();
  await button(page, 'Map').click();
  await page.getByRole('switch', { name: /below sea level/ }).check();
  await page.waitForURL(/&land=1/);
  await app.go(page, 'pin=0/-30&land=1');
  await page.getByText('-50 m', { exact: true }).waitFor();
});

test('a pin behind the globe has neither the clock nor the lines', async () => {
  const page = await app.open('map=0.5/40/-100&globe=1&pin=35.7/139.7&t=2026-06-21T18:00Z', { config: PLAIN });
  assert.match(await clockOf(page), /^13:00 .* UTC−5$/);
  assert.ok((await labels(page)).includes('Flat horizon'));
  for (const view of ['0.5/40/170', '9/35.7/139.75', '2/35/-200']) {
    await app.go(page, `map=${view}&globe=1&pin=35.7/139.7&t=2026-06-21T18:00Z`);
    assert.match(await clockOf(page), /^03:00 .* UTC\+9$/, view);
  }
});

test('on the globe, the basemap and our own layers agree to a pixel at every zoom', async () => {
  const page = await app.open('map=11/47.27/11.39&globe=1&opacity=0&pin=47.27/11.39', { config: PLAIN });
  await page.evaluate(() => {
    const data = { type: 'Point', coordinates: [11.39, 47.27] };
    const paint = { 'circle-radius': 30, 'circle-color': '#00f', 'circle-pitch-alignment': 'map' };
    window.shadecast.map.addLayer({ id: 'dot', type: 'circle', source: { type: 'geojson', data }, paint }, 'pin');
  });
  for (const zoom of [3, 5, 6, 7, 9, 11, 11.5]) {
    await page.evaluate((zoom) => void window.shadecast.map.setZoom(zoom), zoom);
    await settled(page);
    const { x, y } = shadeCentre(await mapPicture(page), 180);
    assertWithin(Math.hypot(x + 0.5, y + 0.5), 0.12, `pixels by which the basemap is off at zoom ${zoom}`);
  }
});
