/** Roofs, facades, streets and the shady walk, in the app as it ships, and `<shadecast-sun>`. */

import assert from 'node:assert/strict';
import { button, download, finger, PHONE, settled, SHIPPED, useApp } from './support/app.mjs';
import { openPage } from './support/browser.mjs';
import { test } from './support/in-chromium.mjs';
import { pixel, repo, screenshot } from './support/index.mjs';
import { assertWithin } from './support/limits.mjs';
import { reply } from './support/server.mjs';
import { madeUpWorld } from './support/services.mjs';
import { isKept, openInData, radio, region, showData } from './support/steps.mjs';
import { block, collection, line, lngLatAt } from './support/town.mjs';

/** An open street, and a lane 20 m south of it in the noon shadow of a hall. */
const HALL = block([-50, -40, 50, -24], { height: 12 });
const STREETS = [
  line(
    [
      [-50, 0],
      [50, 0],
    ],
    { class: 'minor' },
  ),
  line(
    [
      [-40, 0],
      [-40, -20],
      [40, -20],
      [40, 0],
    ],
    { class: 'path', subclass: 'footway' },
  ),
];
const app = useApp(madeUpWorld(collection(HALL), STREETS));

const DESK = { config: SHIPPED, viewport: { width: 1000, height: 700 } };
const NOON = 't=2026-03-21T11:23Z';
const pointAt = (page, ...metres) =>
  page.evaluate((at) => ({ ...window.shadecast.map.project(at) }), lngLatAt(...metres));
const clickAt = async (page, ...metres) => page.mouse.click(...Object.values(await pointAt(page, ...metres)));
const results = (page) => region(page, 'Roofs, facades, streets');
const popup = (page) => page.locator('.result-popup');
const rowsOf = ({ bytes }) => JSON.parse(bytes).features.map(({ properties }) => properties);

test('a click on a roof lays out its panels, and its table comes back as a layer and as a page', async () => {
  const page = await app.open(`map=17.5/46.9998/10.9996&${NOON}`, DESK);
  await clickAt(page, 0, -32);
  await button(page, 'Solar roof').click();
  await results(page)
    .getByText(/kWp, on 1 face/)
    .waitFor();
  await results(page)
    .getByText(/too high for a quote/)
    .waitFor();
  const [face] = rowsOf(await download(page, button(page, 'GeoJSON')));
  assertWithin(Math.abs(face.area_m2 / 1600 - 1), 0.03, 'of the roof’s area');
  await settled(page);
  await clickAt(page, 10, -30);
  await popup(page).getByText(String(face.panels), { exact: true }).waitFor();
  await screenshot(page, 'jobs/roof');
  assert.match(
    String((await download(page, button(page, 'Roof sheet'))).bytes),
    new RegExp(`${face.panels} panels on the flat roof`),
  );

  const files = [];
  for (const format of ['CSV', 'GeoPackage', 'Map page']) files.push(await download(page, button(page, format)));
  for (const { name, bytes } of files.slice(0, 2)) {
    await button(page, 'Remove from the map').click();
    await openInData(page, { [name]: bytes });
    await results(page)
      .getByText(/kWp, on 1 face/)
      .waitFor();
  }
  await showData(page);
  await isKept(page);
  await page.reload();
  await page.locator('.result-chip').getByText('Energy in a year').waitFor();
  assert.deepEqual(page.problems, []);

  app.server.mount('/map.html', reply('text/html', files[2].bytes));
  await page.goto(`${app.server.url}/map.html`);
  await page.mouse.click(500, 350);
  await page.getByRole('row', { name: `kwp ${face.kwp}` }).waitFor();
  await screenshot(page, 'jobs/page');
  assert.deepEqual(page.problems, []);
});

test('walls are painted in the colours of their exported hours', async () => {
  const page = await app.open(`map=18/46.9997/10.9997/0/55&${NOON}`, DESK);
  await showData(page);
  await button(page, 'Roofs, facades, streets').click();
  await radio(page, 'Facades').check();
  await page.getByLabel('Spacing, m').fill('4');
  await button(page, 'Work out the facades in view').click();
  const file = await download(page, button(page, 'GeoJSON'));
  const { range, colors } = JSON.parse(file.bytes).legend;
  const { sun_hours: hours } = rowsOf(file).find((row) => Math.abs(row.facing_deg - 180) < 1);
  assertWithin(Math.abs(hours - 12), 0.2, 'hours on an open south wall');
  await settled(page);
  const { x, y } = await pointAt(page, 1, -40);
  const at = (hours / range[1]) * (colors.length - 1);
  const expected = colors[Math.floor(at)].map(
    (own, channel) => own + (colors[Math.ceil(at)][channel] - own) * (at % 1),
  );
  const shown = pixel(await screenshot(page, 'jobs/facades'), Math.round(x), Math.round(y) - 20);
  assertWithin(Math.max(...expected.map((own, channel) => Math.abs(own - shown[channel]))), 10, 'levels of colour');
  await page.mouse.click(x, y - 20);
  await popup(page).getByText('S (180°)').waitFor();
  assert.equal(String((await download(page, button(page, 'Painted GLB'))).bytes.subarray(0, 4)), 'glTF');

  const [lng, lat] = lngLatAt(0, -32);
  const flats = { name: 'flats.csv', mimeType: '', buffer: Buffer.from(`lon,lat,Floor,Side\n${lng},${lat},2,north\n`) };
  const [saved] = await Promise.all([
    page.waitForEvent('download'),
    results(page).locator('[type=file]').setInputFiles(flats),
  ]);
  assert.match(
    String(Buffer.concat(await (await saved.createReadStream()).toArray())),
    /winter_sun_hours.*\n.*north,0,7\.\d+,/,
  );
  assert.deepEqual(page.problems, []);
});

test('on a phone, two taps give the shady walk, which follows the time; and the streets get their shade', async () => {
  const page = await app.open(`map=16.5/46.9996/11&${NOON}`, { config: SHIPPED, ...PHONE });
  const touch = await finger(page);
  await button(page, 'Data').tap();
  await button(page, 'The shady walk').tap();
  await touch.tap(await pointAt(page, -48, 0));
  await page.getByText('Tap where you are going.').waitFor();
  await touch.tap(await pointAt(page, 48, 0));
  const walk = region(page, 'Walk');
  await walk.getByText('is this one').waitFor();
  await page.getByLabel('Detour, % at most').fill('60');
  await walk.getByText(/^0% in shade, 9\d m/).waitFor();
  await walk
    .locator('.headline')
    .getByText(/7\d% in shade/)
    .waitFor();
  await walk.locator('.headline').scrollIntoViewIfNeeded();
  await settled(page);
  await screenshot(page, 'jobs/walk-phone');
  assert.ok(String((await download(page, button(page, 'GPX'))).bytes).match(/<trkpt/g).length >= 6);
  await page.waitForURL(/walkto=.*walkfrom=.*detour=60/);
  await page.getByRole('slider', { name: 'Time of day' }).fill('1380');
  await walk.getByText('is this one').waitFor();
  await button(page, 'Remove walk').tap();

  await button(page, 'Data').tap();
  await button(page, 'Roofs, facades, streets').tap();
  await radio(page, 'Streets').tap();
  await button(page, 'Work out the streets in view').tap();
  await results(page)
    .getByText(/in shade, on 2\d\d m of street/)
    .waitFor();
  await button(page, 'Close').tap();
  await settled(page);
  await touch.tap(await pointAt(page, 0, -20));
  await popup(page).getByText('100%').waitFor();
  await screenshot(page, 'jobs/streets-phone');
  assert.deepEqual(page.problems, []);
});

test('one line of HTML gives a window its day and its year, and its label stays text', async () => {
  const [lng, lat] = lngLatAt(0, -32);
  const element = (more) => `<shadecast-sun lat="${lat}" lng="${lng}" ${more}></shadecast-sun>`;
  const lines = [element('floor="1" facing="north" date="2026-12-21" label="<b>Flat</b>"'), element('facing="sunny"')];
  app.server.mount('/package/', repo('www'));
  app.server.mount(
    '/flat',
    reply(
      'text/html',
      `<!doctype html><meta charset="utf-8"><script src="/package/lib/script/element.js"></script>${lines.join('')}`,
    ),
  );
  const page = await openPage(app.browser, 'about:blank', { viewport: { width: 460, height: 400 } });
  await app.services.standIn(page.context());
  await page.goto(`${app.server.url}/flat`);
  await page.getByText('0 h 0 min of sun on 21 Dec').waitFor();
  await page.getByText('<b>Flat</b>').waitFor();
  await page.getByRole('alert').getByText('facing must be a number from 0 to 360').waitFor();
  await page
    .locator('shadecast-sun')
    .first()
    .evaluate((element) => element.setAttribute('facing', 'SSW'));
  await page.getByText(/^8 h \d+ min of sun on 21 Dec: 0[78]:\d\d–16:\d\d/).waitFor();
  await page.locator('summary').getByText('OpenStreetMap').waitFor();
  await screenshot(page, 'jobs/element');
  assert.deepEqual(page.problems, []);
});
