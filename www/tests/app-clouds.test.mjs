/** Lidar and the worldwide trees, in the app as it ships. */

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { button, download, mapPicture, PHONE, settled, SHIPPED, useApp } from './support/app.mjs';
import { lasOf, PLOT_PRJ, withBlock } from './support/cloud.mjs';
import { folderWith } from './support/gdal.mjs';
import { test } from './support/in-chromium.mjs';
import { pixel, screenshot, shared } from './support/index.mjs';
import { needs, needsShared } from './support/needs.mjs';
import { madeUpWorld } from './support/services.mjs';
import { drop, isKept, manifestIn, openInData, region, showData } from './support/steps.mjs';
import { collection, HOME, levelGrid, lngLatAt, PLOT_CRS } from './support/town.mjs';

const app = useApp(madeUpWorld(collection()));
const DESK = { config: SHIPPED, viewport: { width: 1100, height: 760 } };
const NOON = 't=2026-06-21T11:18Z';

async function headlineAt(page, { lng, lat }) {
  await app.go(page, `${NOON}&pin=${lat}/${lng}`);
  return region(page, 'Place').locator('.stack:not([aria-busy=true]) > .headline').innerText();
}

test('the six files of a real survey are one layer in one drop, with its card', needsShared, async () => {
  const page = await app.open(NOON, DESK);
  const folder = shared('samples/clouds/ign');
  await drop(
    page,
    readdirSync(folder).map((name) => `${folder}/${name}`),
  );
  await region(page, 'Data')
    .getByText(/ and 5 more$/)
    .waitFor();
  await page
    .locator('.about[open]')
    .getByText(/points in 6 files: .*buildings/)
    .waitFor();
  await settled(page);
  await screenshot(page, 'clouds/survey');
  const { places } = JSON.parse(readFileSync(shared('reference/cloud.json')));
  const [lng, lat] = places.find(({ kind }) => kind === 'crown').at;
  await headlineAt(page, { lng, lat });
  await region(page, 'Place').getByText('Through trees').waitFor();
  await settled(page);
  await screenshot(page, 'clouds/under-a-crown');
  assert.deepEqual(page.problems, []);
});

test('on a phone, a cloud asks for its CRS, is kept, and stays when a broken one is refused', async () => {
  const las = lasOf([-40, -40, 40, 40], 0.4, withBlock([-30, -13, 30, -3], 12));
  const page = await app.open(NOON, { config: SHIPPED, ...PHONE });
  await button(page, 'Data').tap();
  await openInData(page, { 'plot.las': las });
  const field = page.getByRole('group', { name: 'plot.las' }).getByLabel(/CRS/);
  await field.fill(PLOT_CRS);
  await screenshot(page, 'clouds/crs-phone');
  await field.press('Enter');
  await page.getByText('40000 points').waitFor();
  await isKept(page);
  await openInData(page, { 'cut.las': las.subarray(0, 9000), 'cut.prj': PLOT_PRJ });
  await page.getByText(/cut\.las.*cut short/).waitFor();
  await page.reload();
  await settled(page);
  assert.match(await headlineAt(page, HOME), /In shade/);
});

test('a link opens a COG by its URL', needs('GDAL'), async () => {
  const cwd = folderWith({ 'a.asc': levelGrid(600, 1, 640) });
  execFileSync('gdal_translate', ['-q', '-of', 'COG', '-a_srs', PLOT_CRS, 'a.asc', 'a.tif'], { cwd });
  app.server.mount('/cog/', cwd);
  const page = await app.open(`map=16/47/11&${NOON}&dem=${app.server.url}/cog/a.tif`, DESK);
  await page.mouse.click(600, 300);
  await region(page, 'Place')
    .getByText(/640\sm/)
    .first()
    .waitFor();
  await screenshot(page, 'clouds/cog');
  assert.deepEqual(page.problems, []);
});

/** A file as Meta and WRI lay theirs out, and its name. It has trees of 20 m from 2 to 14 m south of the home. */
function canopyFolder() {
  const [world, [x, y]] = [2 * Math.PI * 6378137, [543, 360]];
  const name = Array.from({ length: 10 }, (_, at) => ((x >> (9 - at)) & 1) + 2 * ((y >> (9 - at)) & 1)).join('');
  const corners = [x, y, x + 1, y + 1].map((tile, at) => (at % 2 ? -1 : 1) * (tile / 1024 - 0.5) * world);
  const ring = [lngLatAt(-40, -14), lngLatAt(40, -14), lngLatAt(40, -2), lngLatAt(-40, -2), lngLatAt(-40, -14)];
  const cwd = folderWith({ 'wood.json': JSON.stringify({ type: 'Polygon', coordinates: [ring] }) });
  const gdal = (program, words) => execFileSync(program, ['-q', ...words.split(' '), `${name}.tif`], { cwd });
  const layout = '-co TILED=YES -co BLOCKXSIZE=512 -co BLOCKYSIZE=512 -co SPARSE_OK=YES -co COMPRESS=DEFLATE';
  gdal('gdal_create', `-outsize 32768 32768 -a_srs EPSG:3857 -a_ullr ${corners.join(' ')} ${layout}`);
  gdal('gdal_rasterize', '-burn 20 -optim VECTOR wood.json');
  execFileSync('gdaladdo', ['-q', `${name}.tif`, '4', '16', '64'], { cwd });
  return cwd;
}

test('the worldwide trees are fetched only once they are switched on, and are saved', needs('GDAL'), async () => {
  app.server.mount('/canopy/', canopyFolder());
  const page = await app.open(`map=17/47/11&${NOON}`, { ...DESK, hasTouch: true });
  let [asked, isDown] = [0, false];
  await page.context().route('https://dataforgood-fb-data.s3.amazonaws.com/**', async (route) => {
    asked++;
    const url = `${app.server.url}/canopy/${route.request().url().split('/').at(-1)}`;
    const response = isDown ? undefined : await route.fetch({ url }).catch(() => {});
    await route.fulfill({ response, status: response?.status() ?? 401 }).catch(() => {});
  });
  assert.match(await headlineAt(page, HOME), /In sun/);
  assert.equal(asked, 0);

  await app.go(page, `map=17/47/11&${NOON}&color=0000ff&opacity=1`);
  await showData(page);
  await page.getByText('Trees worldwide').tap();
  await page.getByText('Canopy heights: Meta and WRI').waitFor({ state: 'attached' });
  await settled(page);
  await screenshot(page, 'clouds/canopy');
  const { x, y } = await page.evaluate((at) => window.shadecast.map.project(at), lngLatAt(20, -3));
  const [red, , blue] = pixel(await mapPicture(page), x, y);
  assert.ok(blue - red > 100, `${red}, ${blue}`);
  const { layers } = await manifestIn(await download(page, button(page, 'Save scene')));
  assert.equal(layers.find(({ kind }) => kind === 'shade').settings.worldCanopy, true);
  assert.doesNotMatch(await headlineAt(page, { ...HOME, lng: 11.00001 }), /In sun/);
  assert.deepEqual(page.problems, []);

  isDown = true;
  await page.reload();
  await page.getByText('The worldwide trees did not load').waitFor();
});
