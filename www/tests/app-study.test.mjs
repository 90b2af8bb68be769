/** The study that the app makes as it ships, among the basemap's buildings. */

import assert from 'node:assert/strict';
import { button, download, openFiles, SHIPPED, useApp } from './support/app.mjs';
import { screenshot } from './support/index.mjs';
import { block } from './support/town.mjs';
import { test } from './support/in-chromium.mjs';

const app = useApp();
const collection = (...features) => JSON.stringify({ type: 'FeatureCollection', features });

/** 24 m high, and about 15 m square. */
const DRAWN = 'building/24/469996000:109999000:0:2000:1300:0:0:-2000/New%20block';

test('a study names its data, credits, guesses, year and proposal, and keeps the warnings of its files', async () => {
  const page = await app.open(`map=17/47/11&t=2031-03-21T11:23Z&drawn=${DRAWN}`, { config: SHIPPED });
  await page.getByText('OpenFreeMap').waitFor();
  await button(page, 'Data').click();
  await openFiles(page, {
    'sheds.geojson': collection(block([60, 30, 66, 36], { height: 3 }), block([70, 30, 76, 36], {})),
  });
  await page.getByText('sheds.geojson').first().waitFor();
  await button(page, 'Trees, models, proposal and study').click();
  // One plan is enough.
  await button(page, 'Add a time').click();
  const html = (await download(page, button(page, 'Make the study'))).bytes.toString();
  assert.deepEqual(page.problems, []);

  await page.goto('about:blank');
  await page.setViewportSize({ width: 800, height: 1500 });
  await page.setContent(html);
  await screenshot(page, 'study/first-page');
  const text = await page.locator('body').innerText();
  const parts = ['figures for 2031', 'Adds “New block”, 24.0 m high', 'Buildings: sheds.geojson', 'no readable height'];
  parts.push('those of the basemap, from tiles.openfreemap.org', 'OpenStreetMap', 'Tilezen', 'a guessed height');
  for (const part of parts) assert.ok(text.includes(part), `${part} is not in ${text}`);
});
