/** A choice lasts as long as the thing that it was made for: no longer, and through a reload, a link and a scene. */

import assert from 'node:assert/strict';
import { readRoute, Terrain } from '../lib/index.js';
import { button, download, gpx, SHIPPED, useApp } from './support/app.mjs';
import { screenshot } from './support/index.mjs';
import { isKept, openInData, radio, region, searchFor, showData } from './support/steps.mjs';
import { test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

const app = useApp();
const OPTIONS = { config: SHIPPED, viewport: { width: 760, height: 640 } };
const open = (more = '') => app.open(`map=10/0/0&tz=UTC&t=2026-09-23T07:00${more}`, OPTIONS);
const pinHeight = (page) => region(page, 'Place').getByLabel(/^Height above/);
const startAfresh = async (page) => (await showData(page), region(page, 'Data').getByText('Start afresh').click());
const fieldsOf = (page) => new URLSearchParams(new URL(page.url()).hash.slice(1));

async function clickAt(page, lng, lat) {
  await page.waitForFunction(() => !window.shadecast.map.isMoving());
  const { x, y } = await page.evaluate((at) => window.shadecast.map.project(at), [lng, lat]);
  await page.mouse.click(x, y);
}

async function pinMarker(page, lng, lat) {
  await page.locator('[aria-label=Count][aria-busy=false]').waitFor();
  await page.evaluate(
    (center) => void window.shadecast.map.jumpTo({ center, zoom: 10 }).panBy([-150, 0], { duration: 0 }),
    [lng, lat],
  );
  await page.evaluate(() => window.shadecast.shade.whenIdle());
  await clickAt(page, lng, lat);
  await button(page, 'Its day and year').click();
}

test('a height ends with its pin, whether that is removed or another is put down', async () => {
  const page = await open();
  await openInData(page, { 'masts.csv': 'name,lat,lon\nMast,0,0.03' });
  await page.getByLabel('Height above ground').fill('30');
  await pinMarker(page, 0.03, 0);
  assert.equal(await pinHeight(page).inputValue(), '30');
  await button(page, 'Remove pin').click();
  await clickAt(page, 0.05, 0.02);
  assert.equal(await pinHeight(page).inputValue(), '0');

  for (const putDownAnother of [
    () => clickAt(page, 0.06, -0.02),
    () => searchFor(page, 0.01, 0.04),
    async () => (await startAfresh(page), page.locator('.maplibregl-canvas').press('Enter')),
  ]) {
    await pinHeight(page).fill('12');
    await page.waitForURL(/height=12/);
    await putDownAnother();
    await page.waitForURL((url) => url.hash.includes('pin=') && !url.hash.includes('height='));
    assert.equal(await pinHeight(page).inputValue(), '0');
  }
});

test('a pin on a marker of a wide table answers as a plain pin, at the marker’s altitude', async () => {
  // At night no marker needs the ground toward the sun.
  const night = 'map=10/0/0&tz=UTC&t=2026-09-23T00:00';
  const page = await app.open(night, OPTIONS);
  const day = async () => {
    await radio(page, 'Export').check();
    return JSON.parse((await download(page, button(page, 'This day, JSON'))).bytes);
  };
  await searchFor(page, 0, 0.001);
  const plain = await day();
  // 300 markers on as many tiles of zoom 12 and finer.
  const others = Array.from({ length: 299 }, (_, i) => `Far,${1 + (i % 20) / 20},${1 + Math.floor(i / 20) / 20},`);
  await button(page, 'Remove pin').click();
  await openInData(page, { 'wide.csv': ['name,lat,lon,ele', 'Near the top,0,0.001,1450', ...others].join('\n') });
  await region(page, 'Markers')
    .getByText(/traced at terrain zoom 1[12], and a pin at 1[3-8]/)
    .waitFor();
  await pinMarker(page, 0.001, 0);
  assert.deepEqual(await day(), plain);

  await showData(page);
  await button(page, 'wide.csv').click();
  await button(page, 'Use “ele” as their altitude').click();
  await page.getByText(/^Raised to their altitude/).waitFor();
  await app.go(page, night);
  await pinMarker(page, 0.001, 0);
  const altitude = plain.elevation_m + Number(await pinHeight(page).inputValue());
  // A height is given to a decimetre.
  assertWithin(altitude - 1450, 0.05, 'metres of altitude');
});

test('a route has the library’s pace, and one that was typed ends with that route', async () => {
  const climb = gpx(Array.from({ length: 21 }, (_, i) => [-0.02 + i / 1000, 0]));
  const track = await readRoute(new Blob([climb]), await Terrain.open(app.services.elevation));
  const { start, end } = await track.shade({ start: new Date(0) });
  const minutes = Math.round((end - start) / 60_000);
  const usual = `${Math.floor(minutes / 60)} h ${minutes % 60} min`.replace(/ (\d) min/, ' 0?$1 min');

  const page = await open();
  for (const leave of [() => button(page, 'Remove route').click(), () => startAfresh(page), () => {}, () => {}]) {
    await openInData(page, { 'climb.gpx': climb });
    await region(page, 'Route').getByText(new RegExp(usual)).waitFor();
    assert.equal(await page.getByLabel('On the flat').inputValue(), '5');
    await page.getByLabel('On the flat').fill('20');
    await page.getByLabel('Climbing').fill('900');
    await region(page, 'Route').getByText(new RegExp(usual)).waitFor({ state: 'detached' });
    await leave();
  }
});

test('Before outlasts a reload, and ends with the proposal', async () => {
  const shed = '&drawn=building/9/1000000:1000000:900:0:0:900/Shed';
  const page = await open(`${shed}&show=before`);
  await showData(page);
  await isKept(page);
  await page.reload();
  assert.equal(await radio(page, 'Before').isChecked(), true);
  for (const remove of [() => button(page, 'Remove').click(), () => startAfresh(page)]) {
    await showData(page);
    await radio(page, 'Before').check();
    await page.waitForURL(/show=before/);
    await remove();
    await page.waitForURL((url) => !url.hash.includes('show='));
    await app.go(page, fieldsOf(page).toString() + shed);
    assert.equal(await radio(page, 'After').isChecked(), true);
  }
});

test('a summit’s altitude raises the target and leaves the eye on the ground, also in a link', async () => {
  const page = await open();
  await searchFor(page, 0, 0.0005);
  await page.getByText('On a summit?').click();
  await page.getByLabel('altitude above the sea').fill('1523');
  await button(page, 'Snap to the top').click();
  await page.waitForURL((url) => !url.hash.includes('pin=0/0.0005') && /height=[2-4]\d/.test(url.hash));
  await button(page, 'When? Where?').click();
  await radio(page, 'Where?').check();
  await button(page, 'Use the pin').click();
  await page.getByText(/1,523 m above the sea/).waitFor();
  const line = async () => (await download(page, button(page, 'GPX'))).bytes.toString();
  const raised = await line();
  await screenshot(page, 'app/raised-target');

  await page.waitForURL(/tower=/);
  const fields = fieldsOf(page);
  fields.delete('height');
  // The same target, seen from a pin on the ground.
  await app.open(fields.toString(), OPTIONS);
  await searchFor(page, 0, 0.06);
  await button(page, 'When? Where?').click();
  await radio(page, 'Where?').check();
  await page.getByText(/1,523 m above the sea/).waitFor();
  // An eye that was raised too would stand 85 m nearer.
  const spotAtSeven = (text) => Number(/lon="([-\d.]+)"><ele>[\d.]+<\/ele><time>2026-09-23T07:00/.exec(text)[1]);
  const [first, second] = [spotAtSeven(raised), spotAtSeven(await line())];
  assertWithin(first - second, 1e-6, 'degrees between the two spots');

  await button(page, 'Choose target').click();
  await page.locator('.maplibregl-canvas').press('+');
  await clickAt(page, 0.061, 0.001);
  assert.equal(await page.getByLabel('Height of a tower').inputValue(), '0');
});

test('a panel’s tilt and azimuth come back from a reload, a link and a scene file', async () => {
  const page = await app.open('pin=0/0.03&tz=UTC&t=2026-09-23T07:00', OPTIONS);
  const headline = page
    .locator('[aria-busy=false] > .headline, :not([aria-busy]) > .headline')
    .filter({ hasText: 'kWh' });
  async function roof() {
    if (!(await region(page, 'Place').isVisible())) await clickAt(page, 0.03, 0);
    await radio(page, 'Energy').check();
    const fields = [await page.getByLabel('Tilt').inputValue(), await page.getByLabel('Azimuth').inputValue()];
    return [...fields, await headline.innerText()];
  }
  const [, , usual] = await roof();
  await page.getByLabel('Tilt').fill('45');
  await page.getByLabel('Azimuth').fill('90');
  await page.waitForURL(/&tilt=45&azimuth=90/);
  const [east, link] = [await roof(), new URL(page.url()).hash.slice(1)];
  assert.notEqual(east[2], usual);
  await showData(page);
  const scene = await download(page, button(page, 'Save scene'));

  await page.reload();
  await button(page, 'Data').waitFor();
  assert.deepEqual(await roof(), east);
  await app.open(link, OPTIONS);
  assert.deepEqual(await roof(), east);
  await open();
  await openInData(page, { 'roof.shadecast': scene.bytes });
  await page.waitForURL(/tilt=45/);
  assert.deepEqual(await roof(), east);
});
