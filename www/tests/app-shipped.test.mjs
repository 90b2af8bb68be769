/** A first visit to the app as it ships, with the default services answered by their stand-in. */

import assert from 'node:assert/strict';
import { button, mapPicture, PHONE, settled, SHIPPED, useApp } from './support/app.mjs';
import { pixel, screenshot, shareDiffering } from './support/index.mjs';
import { lngLatAt } from './support/town.mjs';
import { test } from './support/in-chromium.mjs';

const app = useApp();
const asked = (pattern) => app.services.requests.some((path) => pattern.test(path));

test('the first screen has shadows, the basemap and both credits, and the time moves the shadows', async () => {
  const page = await app.open('t=2026-09-23T08:30', { config: SHIPPED, newcomer: true });
  await page.getByText('OpenFreeMap').waitFor();
  await page.getByText('Tilezen Terrain Tiles').waitFor();
  assert.match(await page.locator('.notice').innerText(), /^Dark ground is in shade/);
  await settled(page);
  await screenshot(page, 'shipped/first');
  const morning = await mapPicture(page);
  await page.getByRole('slider', { name: 'Time of day' }).fill('1080');
  await settled(page);
  assert.ok(shareDiffering(morning, await mapPicture(page)) > 0.95);
  assert.deepEqual([await page.getByRole('alert').count(), page.problems], [0, []]);
});

test('a street that is found by name lies in the shade of the basemap’s houses, in every default style', async () => {
  const page = await app.open('t=2026-03-21T11:23Z&color=0000ff&opacity=1', { config: SHIPPED, ...PHONE });
  await page.getByRole('combobox', { name: /Search/ }).fill('middle st');
  await page.getByRole('option', { name: 'Middle Street Sampleton' }).tap();
  await page.waitForURL(/pin=47\/11&place=Middle%20Street/);
  await button(page, 'Remove pin').tap();

  // The house to the south is 18 m high, and the sun 43 degrees.
  async function assertShaded(basemap) {
    await app.go(page, `map=17/47/11&t=2026-03-21T11:23Z&basemap=${basemap}&color=0000ff&opacity=1`);
    await page.waitForFunction(
      ([raises, [lng, lat]], { map, shade } = window.shadecast) =>
        !!map.getLayer('building-3d') === raises && shade.inSun({ lng, lat }) === false,
      [basemap === 'streets', lngLatAt(0, 0)],
    );
    await settled(page);
    const picture = await mapPicture(page, `shipped/${basemap}`);
    const isShaded = async (at) => {
      const { x, y } = await page.evaluate((at) => window.shadecast.map.project(at), at);
      const [red, , blue] = pixel(picture, x, y);
      return blue - red > 100;
    };
    assert.deepEqual([await isShaded(lngLatAt(0, 0)), await isShaded(lngLatAt(0, -40))], [true, false]);
  }
  await assertShaded('plain');
  await assertShaded('streets');
  await page.emulateMedia({ colorScheme: 'dark' });
  await assertShaded('plain');
  assert.ok([/styles\/fiord/, /terrarium\/15\//, /_pt\/14\//].every(asked));
  assert.deepEqual(page.problems, []);
});
