/** GIS files in the app as it ships: one drop, the questions that a file leaves open, and the way out again. */

import assert from 'node:assert/strict';
import { button, download, PHONE, settled, SHIPPED, useApp } from './support/app.mjs';
import { converted, featuresIn, folderWith } from './support/gdal.mjs';
import { test } from './support/in-chromium.mjs';
import { screenshot, shared } from './support/index.mjs';
import { needs, needsShared } from './support/needs.mjs';
import { madeUpWorld } from './support/services.mjs';
import { drop, isKept, manifestIn, openInData, region, showData } from './support/steps.mjs';
import { block, collection, HOME, point } from './support/town.mjs';

const app = useApp(madeUpWorld(collection()));
const DESK = { config: SHIPPED, viewport: { width: 1000, height: 720 } };
const NOON = 't=2026-03-21T11:23Z';
const houses = (properties) => collection(block([-20, -30, 20, -10], properties));

function dropContents(page, files) {
  const folder = folderWith(files);
  const paths = Object.keys(files).map((name) => `${folder}/${name}`);
  return drop(page, paths);
}

/** Whether the spot 10 m north of the houses has sun at noon. It has if they are under 9 m high. */
async function hasSun(page) {
  await app.go(page, `${NOON}&pin=${HOME.lat}/${HOME.lng}`);
  const headline = region(page, 'Place').locator('.stack:not([aria-busy=true]) > .headline');
  return (await headline.innerText()).includes('In sun');
}

test(
  'the parts of a Shapefile are one layer, which is kept, and which a broken file leaves',
  needs('GDAL'),
  async () => {
    const page = await app.open(NOON, DESK);
    const asked = [];
    page.context().on('request', (request) => asked.push(request.url()));
    const parts = converted(houses({ 'building:levels': 6 }), 'town.shp', '-t_srs', 'EPSG:25832');
    await dropContents(page, parts);
    await region(page, 'Data').getByText('town.shp', { exact: true }).waitFor();
    await isKept(page);
    await settled(page);
    await screenshot(page, 'vectors/shapefile');
    assert.deepEqual(page.problems, []);
    assert.ok(!asked.some((url) => /sqlite|parquet/.test(url)));

    await dropContents(page, { ...parts, 'town.shp': parts['town.shp'].subarray(0, -20) });
    await page.getByText(/Cannot read town.shp: the Shapefile is damaged or cut short/).waitFor();
    await page.reload();
    await showData(page);
    await region(page, 'Data').getByText('town.shp', { exact: true }).waitFor();
    assert.equal(await hasSun(page), false);
  },
);

test('a GeoPackage asks for its layer and its use, and a saved scene keeps both', needs('GDAL'), async () => {
  const trees = collection(point(30, 0, { height: 15 }));
  const site = converted({ today: houses({ height: 4 }), plan: houses({ height: 30 }), trees }, 'site.gpkg');
  const page = await app.open(NOON, DESK);
  for (const [layer, use] of [
    ['trees (points)', 'trees'],
    ['plan (polygons)', 'buildings'],
  ]) {
    await dropContents(page, site);
    await page.getByRole('combobox', { name: 'Layer' }).selectOption({ label: layer });
    assert.equal(await page.getByLabel('Open as').inputValue(), use);
    await screenshot(page, 'vectors/layers');
    await button(page, 'Open').click();
    await page.getByText(`site.gpkg: ${layer.split(' ')[0]}`, { exact: true }).waitFor();
  }
  const saved = await download(page, button(page, 'Save scene'));
  const chosen = (await manifestIn(saved)).layers.filter(({ settings }) => settings.layer);
  assert.deepEqual(chosen.map(({ kind, settings }) => `${kind} ${settings.layer}`).sort(), [
    'buildings plan',
    'trees trees',
  ]);

  const later = await app.open(NOON, DESK);
  await openInData(later, { 'plot.shadecast': saved.bytes });
  await later.getByText('site.gpkg: plan', { exact: true }).waitFor();
  assert.equal(await hasSun(later), false);
  assert.deepEqual(later.problems, []);
});

test('on a phone, points without a CRS ask for one, and leave as a GeoPackage', needs('GDAL'), async () => {
  const parts = converted(collection(point(0, 0, { name: 'Bänkli' })), 'seats.shp', '-t_srs', 'EPSG:25832');
  delete parts['seats.prj'];
  const page = await app.open(NOON, { config: SHIPPED, ...PHONE });
  await button(page, 'Data').tap();
  await openInData(page, parts);
  await page.getByLabel('Its CRS').fill('EPSG:4326');
  await button(page, 'Open').tap();
  await page.getByText(/make no sense in EPSG:4326/).waitFor();
  await screenshot(page, 'vectors/crs-phone');
  await page.getByLabel('Its CRS').fill('25832');
  await button(page, 'Open').tap();
  await page.getByRole('group', { name: 'Count' }).getByText('0 in shade, 0 unknown').waitFor();
  const [{ properties, geometry }] = featuresIn((await download(page, button(page, 'GeoPackage'))).bytes);
  await screenshot(page, 'vectors/markers-phone');
  assert.deepEqual([properties.name, properties.in_sun], ['Bänkli', true]);
  assert.ok(Math.hypot(geometry.coordinates[0] - HOME.lng, geometry.coordinates[1] - HOME.lat) < 1e-7);
  assert.deepEqual(page.problems, []);
});

test('Overture’s GeoParquet is buildings in one drop', needsShared, async () => {
  const page = await app.open(NOON, DESK);
  await drop(page, [shared('samples/vectors/overture_buildings.parquet')]);
  await region(page, 'Data').getByText('overture_buildings.parquet', { exact: true }).waitFor();
  await settled(page);
  await screenshot(page, 'vectors/overture');
  assert.deepEqual(page.problems, []);
});

test('a GeoTIFF comes with a style of its own name, if that is switched on', async () => {
  const page = await app.open(`map=13/47/11&${NOON}`, { config: SHIPPED });
  await showData(page);
  await page.getByText('With a style for QGIS').click();
  const style = page.waitForEvent('download', (file) => file.suggestedFilename().endsWith('.qml'));
  const { name } = await download(page, button(page, 'GeoTIFF'));
  assert.equal((await style).suggestedFilename(), name.replace('.tif', '.qml'));
});
