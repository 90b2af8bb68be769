// The maps beside Shade: hours, energy, sky view, and first and last light.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { button, CONE, download, finger, mapPicture, middleOf, SHIPPED, useApp } from './support/app.mjs';
import { pixel, screenshot } from './support/index.mjs';
import { test } from './support/in-chromium.mjs';
import { needs } from './support/needs.mjs';
import { assertWithin } from './support/limits.mjs';
import { lngLatAt } from './support/town.mjs';

const app = useApp();

// 3 km west of the cone, which hides the equinox's sun there until 07:35.
const WEST = { lng: -0.027, lat: 0.0005 };
const VIEW = `map=9/${WEST.lat}/${WEST.lng}&tz=UTC&opacity=1&t=2026-09-23T12:00Z`;
const open = (more, options) => app.open(`${VIEW}&${more}`, { config: CONE.config, wait: false, ...options });

/** The value in the middle of the map, once the workers have finished the view. */
async function finalValue(page, title) {
  const legend = page.locator('.legend[aria-busy=false]').filter({ hasText: title });
  return legend
    .locator('output')
    .filter({ hasText: /^[^≈]*(\d|No )/ })
    .filter({ hasNotText: '≈' })
    .innerText();
}
const minutesOf = (text) => text.match(/\d+/g).reduce((sum, part) => 60 * sum + Number(part), 0);
const valuesAt = (path) =>
  String(execFileSync('gdallocationinfo', ['-valonly', '-wgs84', path, `${WEST.lng}`, `${WEST.lat}`]))
    .trim()
    .split('\n')
    .map(Number);

test('each measure ends at the value that its GeoTIFF holds, and a pan keeps what is done', needs('GDAL'), async () => {
  const page = await open('mode=first');
  const first = minutesOf(await finalValue(page, 'First direct sun'));
  assertWithin(first - 455, 1, 'minutes of first light');
  await button(page, 'Data').click();
  const light = await download(page, button(page, 'GeoTIFF'));
  assert.equal(Math.round(valuesAt(light.path)[0]), first);
  assert.match(light.name, /^shadecast-first-2026-09-23-/);

  await page.getByLabel('Other maps').selectOption('energy');
  const energy = parseFloat(await finalValue(page, 'clear sky'));
  const [total, ...parts] = valuesAt((await download(page, button(page, 'GeoTIFF'))).path);
  assertWithin(energy - 7.35, 0.02, 'kWh/m² in the legend');
  // The legend shows two decimals.
  assertWithin(total - energy, 0.005, 'kWh/m² in the GeoTIFF');
  assertWithin(parts[0] + parts[1] + parts[2] - total, 1e-6, 'the sum of the bands');

  const busy = await page.evaluate(async () => {
    const [{ map }, seen] = [window.shadecast, []];
    const legend = document.querySelector('.legend');
    new MutationObserver(() => seen.push(legend.ariaBusy)).observe(legend, { attributeFilter: ['aria-busy'] });
    map.panBy([8, 0], { duration: 0 });
    await map.once('idle');
    return seen;
  });
  assert.deepEqual([busy, page.problems], [[], []]);
});

test('hours count only the chosen clock times, and the link keeps them', async () => {
  const page = await open('mode=hours');
  await button(page, 'Clock times and height').click();
  await page.getByLabel('From').fill('07:00');
  await page.getByLabel('Until').fill('09:00');
  const minutes = minutesOf(await finalValue(page, '07:00–09:00'));
  assertWithin(minutes - 85, 1, 'minutes of sun');
  await page.waitForURL(/between=07:00-09:00/);
  await page.getByLabel('Height, m').fill('1000');
  assert.equal(await finalValue(page, '1000 m up'), '2 h 00 min');
});

test('on a phone, the map of first light tells by touch who has sun by seven', async () => {
  const page = await open('mode=first&sunny=420', { viewport: { width: 360, height: 600 }, hasTouch: true });
  assert.match(await finalValue(page, 'Sun by 07:00'), /^07:3/);
  await page.evaluate(() => (window.shadecast.map.triggerRepaint(), window.shadecast.map.once('idle')));
  const picture = await mapPicture(page);
  const [shaded, lit] = [pixel(picture, 180, 300), pixel(picture, 180, 100)];
  assert.ok(shaded[0] < 32 && lit[0] > 250, `${shaded} ${lit}`);

  await (await finger(page)).tap(await middleOf(button(page, 'Height')));
  await page.getByLabel('Height, m').waitFor();
  await screenshot(page, 'measures/phone');
  await page.getByLabel('Other maps').selectOption('sky');
  // The cone's 26 degrees take a few percent of the sky.
  assert.match(await finalValue(page, 'Sky view'), /^9[6-9]%$/);
});

test('a place and a map near the end of the data say so', async () => {
  const near = 'map=12/36.17/-84.25&t=2026-12-21T17:00Z&pin=36.17/-84.25&height=1000';
  const page = await app.open(near.replace(/^map=[^&]*&/, ''), { wait: false, viewport: { width: 420, height: 700 } });
  await page
    .getByText(/The elevation data ends 3 km to the south-east, .* the sun from \d\d:\d\d to .* is in doubt/)
    .waitFor();
  await app.go(page, 'map=11/36.17/-84.25&t=2026-12-21T17:00Z&mode=last');
  await page.getByText('Why these values may be wrong').click();
  await page
    .locator('.legend')
    .getByText(/The elevation data ends/)
    .waitFor();
});

test('from far out the map reads no finer than its pixels and no buildings, and says that it is too sunny', async () => {
  const link = 'map=8/47/11&t=2026-03-21T11:23Z&mode=sky';
  const before = app.services.requests.length;
  const page = await app.open(link, { config: SHIPPED, wait: false });
  await finalValue(page, 'Sky view');
  const zooms = app.services.requests.slice(before).map((path) => Number(/\/(\d+)\/\d+\/\d+\./.exec(path)?.[1] ?? 0));
  assert.ok(Math.max(...zooms) <= 10, `a tile of zoom ${Math.max(...zooms)} was read`);
  await page.getByText('Why these values may be wrong').click();
  await page.getByText(/finer than terrain zoom 9, .* too sunny; zoom the map in/).waitFor();
  await page.getByText(/most buildings and trees cast no shade, which is too sunny; zoom the map in/).waitFor();
  await screenshot(page, 'measures/far-out');
});

test('among buildings the ground is on offer, and has no value inside a house', async () => {
  const [lng, lat] = lngLatAt(0, -12);
  const link = `map=18/${lat}/${lng}&t=2026-03-21T11:23Z&mode=sky`;
  const page = await app.open(link, { config: SHIPPED, wait: false, viewport: { width: 360, height: 600 } });
  assert.match(await finalValue(page, 'Sky view'), /^(9\d|100)%$/);
  await button(page, 'Height').click();
  await page.getByRole('switch', { name: 'Under roofs and crowns' }).check();
  assert.equal(await finalValue(page, 'under roofs and crowns'), 'No data');
  await page.waitForURL(/beneath=1/);
  await screenshot(page, 'measures/ground');
});
