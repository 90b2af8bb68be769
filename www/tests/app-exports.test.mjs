/** An export holds what the screen shows, and the screen says when that may be wrong. */

import assert from 'node:assert/strict';
import { button, CONE, download, PLAIN, SHIPPED, useApp } from './support/app.mjs';
import { weatherFile } from './support/files.mjs';
import { screenshot } from './support/index.mjs';
import { openInData, radio, region } from './support/steps.mjs';
import { test } from './support/in-chromium.mjs';

const app = useApp();
const OPTIONS = { config: SHIPPED, viewport: { width: 760, height: 640 } };
const MORNING = 'map=10/0/0&tz=UTC&t=2026-09-23T07:00';
const text = async (page, name) => (await download(page, button(page, name))).bytes.toString();

test('a European table that is exported and opened again has the same rows', async () => {
  const page = await app.open(MORNING, OPTIONS);
  await openInData(page, { 'gipfel.csv': 'Name;Lat;Lon;Höhe;Tiefe\nSpitze;0,001;0,001;1.497;2,5\n' });
  const rows = '\ufeffName;Lat;Lon;Höhe;Tiefe;stands_on;in_sun\nSpitze;0,001;0,001;1.497;2,5;ground;true\n';
  assert.equal(await text(page, 'CSV'), rows);
  await openInData(page, { 'again.csv': rows });
  await page.getByRole('heading', { name: 'again.csv' }).waitFor();
  await button(page, 'Use “Höhe” as their altitude').click();
  await page.getByText(/^Raised to their altitude: 1\./).waitFor();
  assert.equal(await text(page, 'CSV'), rows);
});

test('the hours of markers are exported for those that pass the filter', async () => {
  const page = await app.open(MORNING, OPTIONS);
  await openInData(page, { 'huts.csv': 'name,lat,lon\nWest,0,-0.03\nEast,0,0.03' });
  await page.getByRole('combobox', { name: 'Sun over' }).selectOption('day');
  for (const [filter, names] of [
    ['In shade', ['West']],
    ['In sun', ['East']],
    ['All', ['West', 'East']],
  ]) {
    await radio(page, filter).check();
    assert.deepEqual((await text(page, 'Hours, CSV')).match(/^[A-Z]\w+/gm), names);
    const { features } = JSON.parse(await text(page, 'Hours, GeoJSON'));
    assert.equal(features.length, names.length);
  }
});

test('while Days holds no sound number, nothing is exported or recorded', async () => {
  const page = await app.open('map=7/0/0&tz=UTC&t=2026-09-23T07:00&mode=hours&period=range&days=2', {
    config: PLAIN,
    viewport: { width: 420, height: 640 },
    wait: false,
  });
  const [days, names] = [page.getByLabel('Days', { exact: true }), []];
  page.on('download', (file) => names.push(file.suggestedFilename()));
  await days.fill('400');
  for (const [panel, action] of [
    ['Record', 'PNG still'],
    ['Data', 'GeoTIFF'],
  ]) {
    await button(page, panel).click();
    await button(page, action).click();
    assert.equal(await days.evaluate((field) => field === document.activeElement), true);
  }
  await screenshot(page, 'app/unsound-days');
  await days.fill('1');
  await download(page, button(page, 'GeoTIFF'));
  assert.match(names.join(), /^shadecast-hours-2026-09-23-0\.0000[^,]*$/);
});

test('the markers’ count says when the data ends toward the sun', async () => {
  const page = await app.open(MORNING, { ...OPTIONS, config: CONE.config });
  await openInData(page, { 'edge.csv': 'lat,lon\n0,0.29\n0.01,0.29' });
  const warning = page.getByRole('group', { name: 'Count' }).locator('.warning');
  assert.match(await warning.innerText(), /ends/);
  await page.getByRole('button', { name: /^Markers:.*with warnings/ }).waitFor();
  await screenshot(page, 'app/count-warning');
  await page.getByRole('slider', { name: 'Time of day' }).fill('720');
  await warning.waitFor({ state: 'detached' });
});

test('the energy map does not call far-away weather too sunny', async () => {
  const page = await app.open('map=13/0/0&tz=UTC&t=2026-09-23T07:00&mode=energy', {
    ...OPTIONS,
    viewport: { width: 420, height: 640 },
  });
  await openInData(page, { 'far.epw': weatherFile() });
  await region(page, 'Data').getByRole('button', { name: 'Close' }).click();
  await page.getByText('Why these values may be wrong').click();
  assert.match(
    await page.locator('.legend details').innerText(),
    /^Why these values may be wrong\s+The weather is from/,
  );
});
