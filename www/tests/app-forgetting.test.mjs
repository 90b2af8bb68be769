/** What a feature holds ends with the thing that it was for, and does not reach the next pin, file or scene. */

import assert from 'node:assert/strict';
import { button, CONE, gpx, PLAIN, useApp } from './support/app.mjs';
import { GRID, PRJ, weatherFile } from './support/files.mjs';
import { isKept, openInData, radio, region, showData, zipOf } from './support/steps.mjs';
import { test } from './support/in-chromium.mjs';

const app = useApp();
const viewport = { width: 760, height: 640 };
const VIEW = 'map=10/0/0.03&tz=UTC&t=2026-09-23T16:30Z';
const open = (more = '') => app.open(VIEW + more, { config: CONE.config, viewport });
const chooseMiddle = (page) => page.locator('.maplibregl-canvas').press('Enter');
const gone = (locator) => locator.waitFor({ state: 'detached' });
const SHED = '&drawn=building/9/1000000:1000000:900:0:0:900/Shed';

async function startAfresh(page) {
  await showData(page);
  await region(page, 'Data').getByText('Start afresh').click();
  await page.getByText('The scene is empty.').waitFor();
}

test('the next pin opens on its day, without what was said of the last', async () => {
  const page = await open('&pin=0/0.06');
  await chooseMiddle(page);
  await page.getByText('On a summit?').click();
  await button(page, 'Snap to the top').click();
  const noTop = page.getByText('no top within 150 m');
  await noTop.waitFor();
  await radio(page, 'Energy').check();
  await button(page, 'Remove pin').click();
  await gone(noTop);
  await chooseMiddle(page);
  assert.equal(await radio(page, 'Day').isChecked(), true);
  assert.deepEqual(page.problems, []);
});

test('the panorama forgets its ridge when the pin moves, and closes when the pin goes', async () => {
  const page = await open('&pin=0/0.03');
  await chooseMiddle(page);
  await button(page, 'Panorama').click();
  const reading = page.getByRole('dialog').getByRole('status');
  await reading.waitFor();
  await page.keyboard.press('ArrowUp');
  await reading.filter({ hasText: '° high' }).waitFor();
  await app.go(page, `${VIEW}&pin=0/0.06`);
  await reading.filter({ hasText: 'tap a ridge' }).waitFor();
  await app.go(page, VIEW);
  await gone(page.getByRole('dialog'));
  assert.deepEqual(page.problems, []);
});

test('starting afresh forgets the target, what was sought of it, and the plan of a film, but not its format', async () => {
  const page = await open(`&pin=0/0.03&target=0/0&snap=0${SHED}`);
  await chooseMiddle(page);
  await button(page, 'When? Where?').click();
  await radio(page, 'Where?').check();
  await button(page, 'Record').click();
  await page.getByLabel('Format').selectOption('webm');
  await page.getByLabel('Camera').selectOption('flight');
  await button(page, 'Start here').click();
  await startAfresh(page);
  await page.waitForURL((url) => !/pin|target|snap/.test(url.hash));

  await button(page, 'Record').click();
  const plan = await Promise.all(['Camera', 'Format'].map((label) => page.getByLabel(label).inputValue()));
  assert.deepEqual(plan, ['still', 'webm']);
  await page.getByLabel('Camera').selectOption('flight');
  await button(page, 'Start here').waitFor();
  await button(page, 'Close').click();
  await chooseMiddle(page);
  await button(page, 'When? Where?').click();
  assert.equal(await radio(page, 'When?').isChecked(), true);
});

test('a recording’s failure ends with its panel, and a camera at the pin with the pin', async () => {
  const before = () => void (VideoEncoder.isConfigSupported = async () => ({ supported: false }));
  const page = await app.open(`${VIEW}&pin=0/0.03`, { config: CONE.config, viewport, before });
  await button(page, 'Record').click();
  await button(page, 'Record film').click();
  await region(page, 'Record').getByRole('alert').waitFor();
  await button(page, 'Close').click();
  await button(page, 'Record').click();
  await button(page, 'Record film').waitFor();
  assert.equal(await region(page, 'Record').getByRole('alert').count(), 0);

  await page.getByLabel('Camera').selectOption('ground');
  await app.go(page, VIEW);
  await gone(region(page, 'Record').getByRole('alert'));
  assert.equal(await page.getByLabel('Camera').inputValue(), 'still');
});

test('“Sun by” a time does not turn into “Sun after” it on the map of last light', async () => {
  const page = await open();
  await page.getByLabel('Other maps').selectOption('first');
  await page.getByLabel('Sunny at').selectOption('540');
  await page.getByLabel('Other maps').selectOption('last');
  assert.equal(await page.getByLabel('Sunny at').inputValue(), '');
});

test('a new table gets neither the encoding that was tried on the last, nor its lasso', async () => {
  const page = await open();
  const latin = (name) => Buffer.from(`name,lat,lon\n${name},0,0.03`, 'latin1');
  const drop = (name, bytes) =>
    page.evaluate(
      ([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
        dispatchEvent(new DragEvent('drop', { dataTransfer }));
      },
      [name, [...bytes]],
    );
  await drop('first.csv', latin('Hütte'));
  await page.getByRole('combobox', { name: 'Encoding' }).selectOption('windows-1251');
  await drop('second.csv', latin('Höhle'));
  await page.getByRole('heading', { name: 'second.csv' }).waitFor();
  assert.equal(await page.getByRole('combobox', { name: 'Encoding' }).inputValue(), 'windows-1252');
  await button(page, 'Open').click();
  await button(page, 'Lasso').click();
  await drop('third.csv', latin('Hut'));
  await page.getByRole('heading', { name: 'third.csv' }).waitFor();
  assert.equal(await page.locator('.gesture').count(), 0);
});

test('a route’s panel closes when another tab removes the route', async () => {
  const page = await app.open(VIEW, { config: CONE.config, viewport, locale: 'en' });
  await openInData(page, { 'walk.gpx': gpx([0.02, 0.03].map((lng) => [lng, 0])) });
  await region(page, 'Route').waitFor();
  await showData(page);
  await isKept(page);
  await button(page, 'walk.gpx').click();
  const [other] = await Promise.all([
    page.waitForEvent('popup'),
    page.evaluate((url) => void window.open(url), app.url),
  ]);
  await showData(other);
  await button(other, 'walk.gpx').click();
  await button(other, 'Remove route').click();
  await gone(region(page, 'Route'));
});

test('the foliage ends with the last tree, and the light under trees with the last raster of heights', async () => {
  const page = await app.open('map=17/46.9535/9&t=2026-09-23T12:00Z', { config: PLAIN, viewport });
  const trunk = page.getByLabel('Bare trunk');
  await showData(page);
  await button(page, 'Trees, models, proposal and study').click();
  for (let round = 0; round < 2; round++) {
    await button(page, 'Plant trees').click();
    await chooseMiddle(page);
    await button(page, 'Done').click();
    await page.getByText('Crowns and leaves').click();
    assert.equal(await trunk.inputValue(), '25');
    await trunk.fill('60');
    await button(page, 'Remove').click();
    await gone(trunk);
  }

  const under = page.getByLabel('Under trees');
  for (let round = 0; round < 2; round++) {
    await openInData(page, { 'canopy.prj': PRJ, 'canopy.asc': GRID });
    assert.equal(await under.inputValue(), 'top');
    await under.selectOption('ground');
    const guess = page.getByText('Taken as heights above the ground');
    await guess.waitFor();
    await button(page, 'Remove').click();
    await gone(guess);
  }
  assert.deepEqual(page.problems, []);
});

test('notices about a scene’s contents end with that scene', async () => {
  const page = await open();
  const features = [
    { type: 'Feature', properties: { kind: 'airship' }, geometry: { type: 'Point', coordinates: [0, 0] } },
  ];
  const manifest = {
    format: 'shadecast-scene',
    version: 1,
    layers: [],
    drawn: { type: 'FeatureCollection', features },
  };
  await openInData(page, { 'later.shadecast': await zipOf(manifest), 'somerset.epw': weatherFile() });
  const notices = [page.getByText('not known to this Shadecast'), page.getByText('Energy now uses the weather')];
  for (const notice of notices) await notice.waitFor();
  await startAfresh(page);
  for (const notice of notices) await gone(notice);
});
