// The card of an opened file, and its outline on the map.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { button, DESKTOP, PHONE, PLAIN, settled, SHIPPED, useApp, WALK } from './support/app.mjs';
import { test } from './support/in-chromium.mjs';
import { repo, screenshot } from './support/index.mjs';
import { openInData } from './support/steps.mjs';

const app = useApp();
const openCard = (page) => page.locator('.about[open]');

/** Waits until the outline's south-western corner is at a place, or until there is none. */
const hasOutline = (page, corner) =>
  page.waitForFunction((corner) => {
    const [line] = window.shadecast.map.getStyle().sources['file-outline']?.data.features ?? [];
    return corner ? line?.geometry.coordinates[0].every((at, axis) => Math.abs(at - corner[axis]) < 1e-4) : !line;
  }, corner);

test('the file that was opened last has its card open and is outlined, and a click opens another’s', async () => {
  const page = await app.open('t=2026-03-21T10:00Z', { config: SHIPPED, ...DESKTOP });
  const header = 'ncols 40\nnrows 30\nxllcorner 11\nyllcorner 47\ncellsize 0.0001\n';
  const prj =
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],UNIT["degree",0.0174532925199433]]';
  await openInData(page, { 'hill.asc': header + '600 '.repeat(1200), 'hill.prj': prj });
  await openCard(page).getByText('47.0015° N, 11.0020° E').waitFor();
  await hasOutline(page, [11, 47]);
  await settled(page);
  await screenshot(page, 'info/raster');

  const coordinates = [[11.002, 11.003, 11.003, 11.002].map((lng, at) => [lng, at === 2 ? 47.002 : 47.001])];
  await openInData(page, { '<b>town.geojson': JSON.stringify({ type: 'Polygon', coordinates }) });
  await openCard(page).getByText('1 polygon').waitFor();
  await hasOutline(page, [11.002, 47.001]);
  await page.getByRole('group', { name: 'hill.asc' }).getByText('About this file').click();
  await hasOutline(page, [11, 47]);
  assert.equal(await openCard(page).count(), 1);

  await openInData(page, { 'hut.ifc': readFileSync(repo('tests/models/hut.ifc')) });
  await openCard(page).getByText('left out as casting no shade: 1 space, 2 openings').waitFor();
  await hasOutline(page, [11.4, 47.25]);
  await settled(page);
  await screenshot(page, 'info/model');
  await button(page, 'Close').click();
  await hasOutline(page, null);
  assert.deepEqual(page.problems, []);
});

test('by touch, a table and a track have their cards', async () => {
  const page = await app.open('t=2026-03-21T16:00Z', { config: PLAIN, ...PHONE });
  await openInData(page, { 'huts.csv': 'name,lat,lon\nA,47.1,11.2\nB,47.3,11.4\n' });
  await openCard(page).getByText('2 points, by the columns lon and lat').waitFor();
  await hasOutline(page, [11.2, 47.1]);
  await button(page, 'Show it on the map').tap();
  await settled(page);
  await screenshot(page, 'info/phone');
  await page.getByText('About this file').tap();
  await hasOutline(page, null);
  await openInData(page, { 'walk.gpx': WALK });
  await openCard(page).getByText('with 80 points in 1 part').waitFor();
  assert.deepEqual(page.problems, []);
});
