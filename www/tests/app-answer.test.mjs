/** One answer for the markers, whatever the window or the zoom; and the panels that belong to files. */

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { button, clockOf, CONE, download, gpx, settled, SHIPPED, TYROL, useApp } from './support/app.mjs';
import { needsShared, shared } from './support/index.mjs';
import { openInData as open, radio, region } from './support/steps.mjs';
import { test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

const app = useApp();
const WIDE = { viewport: { width: 760, height: 560 } };

/** The markers in sun, in shade and unknown, once the panel no longer calls them provisional. */
async function counts(page) {
  const text = await page.locator('[aria-label=Count][aria-busy=false]').innerText();
  const [, ...numbers] = /^([\d,]+) in sun.* ([\d,]+) in shade, ([\d,]+) unknown/.exec(text.replaceAll(/\s+/g, ' '));
  return numbers.map((number) => Number(number.replaceAll(',', '')));
}

async function exported(page) {
  const { name, bytes } = await download(page, button(page, 'CSV'));
  const rows = bytes.toString().trim().split('\n').slice(1);
  return { name, states: rows.map((row) => ({ true: 'sun', false: 'shade', '': 'unknown' })[row.split(',').at(-1)]) };
}

test(
  'the count, the colours, the filter, the export and a place agree on the peaks at any zoom',
  needsShared,
  async () => {
    const page = await app.open('map=9/47.3/11.4&t=2026-12-21T16:00', { config: TYROL, ...WIDE });
    const peaks = `${readFileSync(shared('samples/points/peaks.csv')).toString().trim()}\nBeyond,47.3,12,900,peak\n`;
    await open(page, { 'peaks.csv': peaks });
    const [sun, shade, unknown] = await counts(page);
    const { name, states } = await exported(page);
    const tally = (list) => ['sun', 'shade', 'unknown'].map((state) => list.filter((each) => each === state).length);
    assert.deepEqual(tally(states), [sun, shade, unknown]);
    assertWithin(sun - 623, 1, 'markers in sun');
    assert.equal(unknown, 439);
    assert.equal(name, 'shadecast-peaks-2026-12-21T1500Z-z12.csv');

    const drawn = () =>
      page.evaluate(({ markers } = window.shadecast) =>
        Array.from({ length: markers.count }, (_, row) => markers.sunState(row)),
      );
    await page.evaluate(() => void window.shadecast.map.jumpTo({ center: [11.4, 47.4], zoom: 6 }));
    await settled(page);
    assert.deepEqual(await drawn(), states);
    assert.deepEqual(await counts(page), [sun, shade, unknown]);

    await radio(page, 'In sun').check();
    await button(page, 'In view').click();
    await page.getByText(`${sun} selected: export the ${sun} in sun`).waitFor();
    await button(page, 'Clear').click();
    const filtered = await exported(page);
    assert.deepEqual(
      [tally(filtered.states), filtered.name],
      [[sun, 0, 0], 'shadecast-peaks-2026-12-21T1500Z-in-sun-z12.csv'],
    );
    await radio(page, 'All').check();

    // A zoom that is typed stays through a selection, but a pin on a marker keeps the usual one.
    await page.getByLabel('Terrain zoom').fill('9');
    await button(page, 'Box').click();
    await button(page, 'Cancel').click();
    const coarse = await exported(page);
    assert.match(coarse.name, /-z9\.csv$/);
    assert.deepEqual(await counts(page), tally(coarse.states));
    const row = coarse.states.findIndex((state, row) => state === 'sun' && states[row] === 'shade');
    const at = await page.evaluate((row) => window.shadecast.markers.position(row), row);
    await page.getByText('traced at terrain zoom 9, and a pin at 12').waitFor();
    await app.go(page, `pin=${at.lat}/${at.lng}&t=2026-12-21T16:00`);
    await region(page, 'Place')
      .locator('[aria-busy=false], :not([aria-busy=true]) > .headline')
      .getByText('In shade')
      .waitFor();

    await button(page, 'Data').click();
    await button(page, 'peaks.csv').click();
    await page.getByLabel('Terrain zoom').fill('12');
    await button(page, 'Use “ele” as their altitude').click();
    await page.getByText(/^Raised to their altitude: 1,\d{3}\./).waitFor();
    const raised = await counts(page);
    assert.ok(raised[0] > sun + 200, `${raised[0]} in sun at their altitudes, ${sun} on the ground`);
    assert.deepEqual(tally((await exported(page)).states), raised);
    assert.deepEqual(page.problems, []);
  },
);

test('states are called provisional while time plays, and a new file starts afresh', async () => {
  const page = await app.open(`${CONE.view}&t=2026-09-23T07:00`, { config: SHIPPED, ...WIDE });
  const huts = 'name,lat,lon,ele\nWest,0,-0.03,900\nEast,0,0.03,\n';
  await open(page, { 'huts.csv': huts });
  assert.deepEqual(await counts(page), [1, 1, 0]);
  await page.getByLabel('Height above ground').fill('1000');
  assert.deepEqual((await exported(page)).states, ['sun', 'sun']);

  await page.getByLabel('Colour by').selectOption('ele');
  await page.getByRole('list', { name: 'ele' }).waitFor();
  await page.getByLabel('Colour by').selectOption('name');
  await page.getByText('“name” holds no numbers').waitFor();
  assert.equal(await page.getByRole('group', { name: 'Legend' }).getByRole('list').count(), 1);

  await button(page, 'Remove markers').click();
  await open(page, { 'huts.csv': huts });
  assert.deepEqual(await counts(page), [1, 1, 0]);
  await button(page, 'Play').click();
  await page.getByRole('button', { name: /^Markers:.*provisional/ }).waitFor();
  await page.getByText('Provisional: from the terrain as it is drawn.').waitFor();
  await button(page, 'Pause').click();
  await counts(page);

  await open(page, { 'trees.csv': 'id,girth,a,b\n1,80,0.0123,100.25\n2,95,0.0124,100.5\n' });
  const chosen = (name) => page.getByRole('combobox', { name }).inputValue();
  assert.deepEqual([await chosen('Latitude'), await chosen('Longitude')], ['a', 'b']);
  assert.equal(await page.getByRole('list', { name: 'First values of b' }).innerText(), '100.25\n100.5');

  // A route's waypoints leave the markers alone, and its sunniest start is a button.
  const walk = gpx([
    [-0.02, -0.02],
    [-0.02, 0.02],
  ]).replace('<trk>', '<wpt lat="0" lon="-0.02"><name>Spring</name></wpt><trk>');
  await open(page, { 'walk.gpx': walk });
  const sunniest = page.getByRole('button', { name: /with 100%$/ });
  const [start] = /\d\d:\d\d/.exec(await sunniest.innerText());
  await sunniest.click();
  assert.ok((await clockOf(page)).startsWith(start));
  await region(page, 'Route')
    .getByText(/^Waypoints at/)
    .click();
  await page
    .getByRole('listitem')
    .filter({ hasText: /Spring\s*In s/ })
    .waitFor();
  assert.equal(await page.evaluate(() => window.shadecast.markers.count), 2);
  assert.deepEqual(page.problems, []);
});

test('rasters that are opened together say which hides which', needsShared, async () => {
  const page = await app.open('t=2026-12-21T11:00Z', WIDE);
  const bytes = (name) => readFileSync(shared('samples/elevation/bilbao', name));
  await open(page, { 'BDSM.tif': bytes('BDSM.tif'), 'DEM.tif': bytes('DEM.tif'), 'green.tif': bytes('CDSM.tif') });
  const holds = (name) => page.getByRole('group', { name }).getByLabel('It holds');
  const warning = page.getByRole('alert').filter({ hasText: '“green.tif” hides “DEM.tif”' });
  await warning.waitFor();
  assert.equal(await holds('BDSM.tif').inputValue(), 'heights');
  await holds('green.tif').selectOption('heights');
  await warning.waitFor({ state: 'detached' });
});
