/** The app in the hand, as it ships: the sheet, Back, Undo, what a panel leads with, and tables as people have them. */

import assert from 'node:assert/strict';
import {
  button,
  CONE,
  download,
  finger,
  instantOf,
  middleOf,
  PHONE,
  settled,
  SHIPPED,
  useApp,
} from './support/app.mjs';
import { test } from './support/in-chromium.mjs';
import { screenshot } from './support/index.mjs';
import { assertWithin } from './support/limits.mjs';
import { openInData, radio, region } from './support/steps.mjs';
import { lngLatAt } from './support/town.mjs';

const app = useApp();
const SMALL_DESK = { viewport: { width: 1100, height: 700 } };
const answered = (page) => region(page, 'Place').locator('.stack:not([aria-busy=true]) > .headline').waitFor();
const centreOf = (page) => page.evaluate(() => window.shadecast.map.getCenter());

test('on a phone the map keeps half the screen, the sheet has three stops, and the panorama follows the compass', async () => {
  const page = await app.open('pin=47/11&t=2026-03-21T09:00Z', { config: SHIPPED, ...PHONE });
  await answered(page);
  const [sheet, touch] = [region(page, 'Place'), await finger(page)];
  const search = await page.getByRole('search').boundingBox();
  const mapShare = async () => ((await sheet.boundingBox()).y - search.y - search.height) / PHONE.viewport.height;
  assertWithin((await mapShare()) - 0.5, 0.005, 'share of the screen');
  await screenshot(page, 'hand/half');
  async function drag(by) {
    const from = await middleOf(sheet.getByRole('heading').first());
    await touch('touchStart', from);
    for (const share of [0.5, 1]) await touch('touchMove', { x: from.x, y: from.y + share * by });
    await touch('touchEnd');
    return mapShare();
  }
  assert.ok((await drag(-120)) < 0.05);
  await screenshot(page, 'hand/full');
  assertWithin((await drag(120)) - 0.5, 0.005, 'share of the screen');
  assert.ok((await drag(80)) > 0.65);
  await screenshot(page, 'hand/low');
  await button(page, 'Sheet: low').tap();

  await button(page, 'Panorama').tap();
  await page.locator('.panorama[aria-busy=false]').waitFor();
  await button(page, 'Follow the compass').tap();
  await page.getByRole('button', { name: 'Follow the compass', pressed: true }).waitFor();
  // Upright, with its back to the east.
  const east = { alpha: 270, beta: 90, gamma: 0, absolute: true };
  await page.evaluate((angles) => {
    for (let count = 0; count < 40; count++)
      dispatchEvent(new DeviceOrientationEvent('deviceorientationabsolute', angles));
  }, east);
  await button(page, 'Follow the compass').tap();
  await page.locator('.panorama canvas').press('ArrowUp');
  assert.match(await page.getByRole('dialog').getByRole('status').innerText(), / E, /);
  assert.deepEqual(page.problems, []);
});

test('Back closes the topmost thing, keeps the pin and the time, and leaves a film running', async () => {
  const page = await app.open('map=11/0/0.05&tz=UTC&t=2026-09-23T12:00Z', { config: CONE.config, ...SMALL_DESK });
  await page.mouse.click(700, 300);
  await button(page, 'Panorama').click();
  await page.keyboard.press('.');
  await page.goBack();
  await answered(page);
  await page.goBack();
  await region(page, 'Place').waitFor({ state: 'detached' });
  assert.match(page.url(), /T12:10.*pin=/);

  await button(page, 'Record').click();
  await page.getByLabel('Camera').selectOption('orbit');
  await page.getByLabel('Size').selectOption('640x360');
  assert.match(await region(page, 'Record').innerText(), /06:0[5-9] to .* 17:[34]\d/);
  await button(page, 'Record film').click();
  await page.getByText(/^Frame \d/).waitFor();
  const [lat, lng] = new URLSearchParams(new URL(page.url()).hash.slice(1)).get('pin').split('/');
  const seen = await page.evaluate(({ map } = window.shadecast) => ({
    ...map.getCenter(),
    bearing: map.getBearing(),
    hasPin: !!map.getLayer('pin'),
  }));
  assertWithin(Math.hypot(seen.lat - lat, seen.lng - lng), 1e-5, 'degrees from the pin');
  // The sun has just risen in the east.
  assertWithin(Math.sin((seen.bearing * Math.PI) / 180), 0.3, 'sine of the bearing');
  assert.equal(seen.hasPin, false);
  await page.goBack();
  await button(page, 'Cancel').click();
  await button(page, 'Record film').waitFor();
  assertWithin((await centreOf(page)).lng - lng, 1e-5, 'degrees from the pin');
});

test('a wall leads with its side, floor, takers and study; trees are planted once, moved, removed and put back', async () => {
  const [lng, lat] = lngLatAt(0, 5.9);
  const link = `map=18.5/${lat}/${lng}/0/55&pin=${lat}/${lng}&facing=180&height=4.6&t=2026-12-21T11:00Z`;
  const page = await app.open(link, { config: SHIPPED, ...SMALL_DESK, colorScheme: 'dark' });
  await page.mouse.click(550, 350);
  await app.go(page, link);
  const leads = [
    page.getByLabel('Side'),
    page.getByLabel('Floor, ground'),
    button(page, 'What takes my sun?'),
    button(page, 'Add to the study'),
  ];
  await answered(page);
  const panel = await region(page, 'Place').boundingBox();
  for (const lead of leads) {
    const { y, height } = await lead.boundingBox();
    assert.ok(y + height < panel.y + panel.height, `${lead} ends at ${y + height}`);
  }
  await leads[3].dblclick();
  await page.locator('.study-label').waitFor();
  await settled(page);
  await screenshot(page, 'hand/wall');
  const label = await page.locator('.study-label').boundingBox();
  const foot = await page.evaluate((at) => window.shadecast.map.project(at), [lng, lat]);
  assert.ok(label.y + label.height < foot.y - 10, `the label is at ${label.y}, and the wall's foot at ${foot.y}`);

  await leads[2].click();
  await radio(page, 'Season').check();
  await page.getByText(/lost from December to February/).waitFor();
  await radio(page, 'This day').check();
  await page.getByText(/lost on 21 December/).waitFor();
  await page.getByRole('list', { name: 'What takes the sun' }).getByRole('button').first().click();
  await screenshot(page, 'hand/takers');

  await button(page, 'Show the study').click();
  await app.go(page, `map=18.5/${lat}/${lng}&t=2026-06-21T11:00Z`);
  await button(page, 'Plant trees').click();
  await page.mouse.dblclick(700, 385);
  await button(page, 'Done').click();
  await button(page, 'Change one').click();
  await page.mouse.click(706, 392);
  const tree = page.getByRole('group', { name: /^Tree/ });
  await tree.locator('input:focus').fill('9');
  assert.equal(await page.getByRole('group', { name: /^(Tree|Window)/ }).count(), 2);
  await tree.getByRole('button', { name: 'Move it' }).click();
  await page.mouse.click(640, 385);
  await tree.getByRole('button', { name: 'Remove' }).click();
  await button(page, 'Draw a garden').click();
  for (const [x, y] of [
    [500, 120],
    [600, 120],
    [600, 170],
    [500, 170],
  ])
    await page.mouse.click(x + 200, y + 60);
  await button(page, 'Done').click();
  await button(page, 'Undo').click();
  assert.equal(await tree.getByLabel('Height, m').inputValue(), '9');
  // 100 by 50 pixels of 14.4 cm.
  await page
    .getByRole('group', { name: 'Garden 1' })
    .getByText(/^1\d h/)
    .waitFor();
  assert.match(await page.getByRole('group', { name: 'Garden 1' }).innerText(), /10[345] m²/);
  assert.deepEqual(page.problems, []);
});

test('a target is found by name, keeps it in the link, and each row leads to its own panorama', async () => {
  const page = await app.open('tz=UTC&pin=0/0.06&t=2026-09-23T12:00Z', { config: SHIPPED, ...SMALL_DESK });
  await button(page, 'When? Where?').click();
  await radio(page, 'Where?').check();
  await page.getByLabel('Name of the target').fill('Cone Hut');
  await page.getByRole('option', { name: 'Cone Hut' }).click();
  await page.waitForURL(/pin=0\/0.06&target=0\/-0.03.*targetname=Cone%20Hut&find=where/);
  await app.go(page, 'map=11/0/0&tz=UTC&pin=0/0.06&t=2026-09-23T12:00Z&target=0/0&targetname=Cone&find=where');
  const rows = page.getByRole('list', { name: 'Alignments' }).getByRole('button');
  await rows.filter({ hasText: /^07:00.*rises/ }).waitFor();
  await rows.filter({ hasText: /^17:00.*sets/ }).click();
  await screenshot(page, 'hand/where');
  await button(page, 'Panorama from this spot').click();
  await page.locator('.panorama[aria-busy=false]').getByText('Toward Cone').waitFor();
  await screenshot(page, 'hand/toward');
  await page.goBack();
  await radio(page, 'Moon').check();
  await page.goBack();
  await answered(page);
  await radio(page, 'Year').check();
  await page.getByText('of moon in 2026').waitFor();
  assert.doesNotMatch(await page.locator('#app').innerText(), /\bsun/i);
  await button(page, 'Remove pin').click();
  await button(page, 'Undo').click();
  await page.waitForURL(/pin=0\/0.06&/);
});

test('keys work after a click on Shade, the address follows playing time, and a skipped time ends with its day', async () => {
  const page = await app.open('map=10/0/0&tz=Europe/Vienna&t=2026-03-29T12:00Z', { config: CONE.config });
  await radio(page, 'Shade').click();
  await page.keyboard.press('.');
  assert.match(await instantOf(page), /T12:10/);
  await page.keyboard.press(' ');
  await page.waitForURL(/T1[3-7]:/);
  await button(page, 'Pause').click();
  await page.locator('.clock').click();
  await page.locator('input[type=time]').fill('02:30');
  await page.locator('.field-problem').waitFor();
  await page.locator('input[type=date]').fill('2026-03-30');
  await page.locator('.field-problem').waitFor({ state: 'detached' });
});

test('tables: a row at 0,0, swapped and projected columns, two at once, and semicolons that stay', async () => {
  const page = await app.open('map=3/20/0&t=2026-06-21T10:00Z', { config: SHIPPED, ...SMALL_DESK });
  const isAt = (lng, lat) =>
    page.waitForFunction(([lng, lat]) => window.shadecast.map.getCenter().distanceTo({ lng, lat }) < 3000, [lng, lat]);
  await openInData(page, { 'orte.csv': 'Name;lat;lon;Höhe\nHütte;11,0;47,01;1.234,5\nLeer;0;0;\n' });
  await page.getByText('Rows at 0, 0').waitFor();
  await isAt(47.01, 11);
  await button(page, 'Choose the columns').click();
  await button(page, 'Swap').click();
  await button(page, 'Open').click();
  await isAt(11, 47.01);
  const { bytes } = await download(page, button(page, 'CSV').last());
  assert.match(String(bytes), /^\ufeffName;lat;lon;Höhe;stands_on;in_sun\nHütte;11,0;47,01;1.234,5;ground;true\n/);

  await openInData(page, { 'utm.csv': 'name,x,y\nCentral,500000,5205164\n' });
  await page.getByLabel('CRS').fill('EPSG:32632');
  await button(page, 'Open').click();
  await isAt(9, 47);

  await openInData(page, { 'a.csv': 'name,lon,lat\nA,11,47\n', 'b.csv': 'x;y;kind\n11,001;47;hut\n11,002;47;hut\n' });
  await page.getByRole('heading', { name: 'a + b.geojson' }).waitFor();
  await page.getByText('3 in all').waitFor();
  await button(page, 'Remove markers').click();
  await button(page, 'Undo').click();
  await page.getByText('3 in all').waitFor();
  assert.deepEqual(page.problems, []);
});
