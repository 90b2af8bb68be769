/** The person's own files and questions: markers, a place, a route, hours, rasters and buildings. */

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import {
  button,
  clockOf,
  CONE,
  download,
  gpx,
  mapPicture,
  openFiles,
  settled,
  shadeCentre,
  SHIPPED,
  TYROL,
  useApp,
} from './support/app.mjs';
import { needsShared, output, reply, shared, shareDiffering } from './support/index.mjs';
import { radio, region } from './support/steps.mjs';
import { test } from './support/in-chromium.mjs';
import { needs } from './support/needs.mjs';
import { assertWithin } from './support/limits.mjs';

const app = useApp();
const WIDE = { viewport: { width: 860, height: 640 } };
const openCone = (fragment = '') =>
  app.open(`${CONE.view}&t=2026-09-23T07:00${fragment}`, { config: SHIPPED, ...WIDE });
const setMinute = (page, minute) => page.getByRole('slider', { name: 'Time of day' }).fill(String(minute));
const pointAt = (page, lng, lat) => page.evaluate((at) => Object.values(window.shadecast.map.project(at)), [lng, lat]);
const inSun = (page, lng, lat) => page.evaluate((at) => window.shadecast.shade.inSun(at), { lng, lat });
const text = async (page, name) => (await download(page, button(page, name))).bytes.toString();

/** Waits for the view to change, as it does to show what a file holds, and then for its shade. */
async function framing(page, action) {
  await page.evaluate(() => void (window.moved = window.shadecast.map.once('moveend')));
  await action();
  await page.evaluate(() => window.moved.then(() => {}));
  await settled(page);
}

async function drop(page, name, content) {
  const dataTransfer = await page.evaluateHandle(
    ([name, content]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], name));
      return transfer;
    },
    [name, content],
  );
  await page.dispatchEvent('canvas', 'drop', { dataTransfer });
}

async function dragThrough(page, [first, ...rest]) {
  await page.mouse.move(...first);
  await page.mouse.down();
  for (const point of rest) await page.mouse.move(...point);
  await page.mouse.up();
}

test('dropped markers are counted, explained, stepped through, selected and exported, and their text stays text', async () => {
  const page = await openCone();
  const image = '<img src=x onerror=alert(1)>';
  const rows = [`${image},hut,0,-0.03`, '=1+1,hut,0,0.03', 'Lost,hut,north,0', 'North,peak,0.02,0', 'Twin,peak,0,0.03'];
  await framing(page, () => drop(page, 'huts.csv', ['name,kind,lat,lon', ...rows].join('\n')));
  const count = page.getByRole('button', { name: /^Markers:/ });
  await count.filter({ hasText: /3 in sun\s+1 in shade/ }).waitFor();
  await page.getByText('Rows left out: 1').click();
  await page.getByText(/^Line 4: /).waitFor();
  await page.getByLabel('Category').selectOption('kind');
  await page
    .getByRole('group', { name: 'Legend' })
    .filter({ hasText: /In shade.*hut.*peak/s })
    .waitFor();

  const [west, east, north] = [
    await pointAt(page, -0.03, 0),
    await pointAt(page, 0.03, 0),
    await pointAt(page, 0, 0.02),
  ];
  await page.mouse.move(...west);
  await page
    .getByRole('tooltip')
    .filter({ hasText: `${image} In shade` })
    .waitFor();
  await page.mouse.click(...west);
  assert.match(await region(page, 'Marker').innerText(), /<img src=x.*kind\s+hut/s);
  assert.equal(await page.locator('img[src=x]').count(), 0);
  await setMinute(page, 1010);
  await count.filter({ hasText: /2 in sun\s+2 in shade/ }).waitFor();
  await region(page, 'Marker').getByText('In sun').waitFor();

  await page.mouse.move(0, 0);
  await page.getByRole('tooltip').waitFor({ state: 'detached' });
  await count.press('ArrowUp');
  await count.press('ArrowUp');
  await count.press('ArrowRight');
  assert.match(await page.getByRole('status', { name: 'Marker' }).innerText(), /^(=1\+1|Twin)\. In shade\.$/);
  await count.press('Enter');
  await button(page, 'All markers').click();

  await button(page, 'Box').click();
  await dragThrough(page, [east.map((n) => n - 15), east.map((n) => n + 15)]);
  await page.getByText('2 selected').waitFor();
  assert.equal(
    await text(page, 'CSV'),
    "name,kind,lat,lon,stands_on,in_sun\n'=1+1,hut,0,0.03,ground,false\nTwin,peak,0,0.03,ground,false\n",
  );
  await button(page, 'Lasso').click();
  await dragThrough(page, [
    [west[0] - 20, west[1] + 20],
    [west[0] - 20, north[1] - 20],
    [north[0] + 60, north[1] - 20],
  ]);
  const { features } = JSON.parse(await text(page, 'GeoJSON'));
  assert.deepEqual(
    features.map(({ properties }) => [properties.name, properties.in_sun]),
    [
      [image, true],
      ['North', true],
    ],
  );

  await radio(page, 'In shade').check();
  await settled(page);
  assert.deepEqual(
    await page.evaluate(
      (points) => Promise.all(points.map((at) => window.shadecast.markers.pick(...at))),
      [west, east],
    ),
    [null, 3],
  );

  await drop(page, 'two.csv', 'lat,lon,latitude,longitude\n5,5,0.01,0.01');
  await page.getByRole('combobox', { name: 'Longitude' }).selectOption('longitude');
  await page.getByRole('combobox', { name: 'Latitude' }).selectOption('latitude');
  await framing(page, () => button(page, 'Open').click());
  await drop(page, 'empty.csv', 'lat,lon\n');
  assert.match(await page.getByRole('alert').innerText(), /Cannot read empty.csv: it has no rows/);
  assert.deepEqual(await page.evaluate(() => window.shadecast.markers.position(0)), { lng: 0.01, lat: 0.01 });

  await button(page, 'Data').click();
  await button(page, 'Example markers').click();
  await page.getByText('400 in all').waitFor();
  assert.deepEqual(page.problems, []);
});

test('a place, a route, the hours and their GeoTIFF all see the same mountain', needs('GDAL'), async () => {
  const page = await openCone();
  await page.mouse.click(...(await pointAt(page, -0.027, 0)));
  // The tiles' highest cells have 1,446 m, which is 25.7 degrees from 3 km. The sun passes that at 07:35.
  assert.match(await region(page, 'Place').locator('dd').first().innerText(), /^07:3[3-7] – 17:5\d$/);
  await region(page, 'Place').getByText('In shade').waitFor();
  await radio(page, 'Energy').check();
  await page.getByText(/kWh\/m² a year, clear-sky/).waitFor();
  await radio(page, 'Export').check();
  const { sun_hours, horizon_deg } = JSON.parse(await text(page, 'This day, JSON'));
  assertWithin(sun_hours - 10.32, 0.02, 'hours at the pin');
  assertWithin(horizon_deg[90] - 25.7, 0.3, 'degrees of skyline');

  await page.setViewportSize({ width: 360, height: 560 });
  await radio(page, 'Hours').check();
  const shown = await page
    .locator('.legend output')
    .filter({ hasText: /^\d+ h \d+ min/ })
    .innerText();
  const [hours, minutes] = shown.match(/\d+/g).map(Number);
  assertWithin(hours + minutes / 60 - sun_hours, 0.03, 'hours in the legend');
  await button(page, 'Data').click();
  await page.getByLabel('Longer side').selectOption('512');
  const { path } = await download(page, button(page, 'GeoTIFF'));
  const written = Number(execFileSync('gdallocationinfo', ['-valonly', '-wgs84', path, '-0.027', '0']));
  assertWithin(written - sun_hours, 0.03, 'hours in the GeoTIFF');
  await radio(page, 'Shade').check();
  await page.setViewportSize(WIDE.viewport);

  // Northward across the shadow, which is 1.4 km wide here, at 5 km/h.
  const walk = gpx(Array.from({ length: 41 }, (_, i) => [-0.02, -0.02 + i / 1000]));
  await setMinute(page, 400);
  await framing(page, () => openFiles(page, { 'walk.gpx': walk }));
  await region(page, 'Route')
    .getByText(/^[5-7]\d% of 4.4 km in sun/)
    .waitFor();
  await setMinute(page, 660);
  await region(page, 'Route').getByText('100% of 4.4 km in sun').waitFor();

  await page.locator('.maplibregl-canvas').press('Enter');
  await radio(page, 'Year').check();
  await page.locator('.chart .target').click();
  assert.match(await clockOf(page), /^1[12]:\d\d [123] Jul 2026/);
  assert.deepEqual(page.problems, []);
});

test('a drawn building casts a shadow as long as its height asks', async () => {
  const page = await app.open('map=17/0.1/0.1&tz=UTC&t=2026-09-23T08:52&color=0000ff&opacity=1', {
    config: SHIPPED,
    ...WIDE,
  });
  await button(page, 'Data').click();
  await button(page, 'Draw a planned building').click();
  for (const corner of [
    [600, 200],
    [640, 200],
    [640, 260],
    [600, 260],
  ])
    await page.mouse.click(...corner);
  await button(page, 'Done').click();
  await page.getByLabel('Height, m').fill('60');
  await page.getByLabel('Height, m').press('Enter');
  await page.waitForFunction(({ map, shade } = window.shadecast) => shade.inSun(map.unproject([520, 230])) === false);
  await settled(page);
  // The sun is 45 degrees high in the east, and a pixel is 0.6 m.
  const { count } = shadeCentre(await mapPicture(page, 'app/planned'));
  assertWithin(count / 60 - 100, 0.5, 'pixels of the shadow’s length');
  await button(page, 'Remove').click();
  await page.waitForFunction(({ map, shade } = window.shadecast) => shade.inSun(map.unproject([520, 230])));
  assert.deepEqual(page.problems, []);
});

test(
  'dropped lidar and its building heights lie over the source, and a photograph is refused',
  needsShared,
  async () => {
    const page = await app.open('t=2026-12-21T11:00Z&color=0000ff&opacity=1', WIDE);
    const bilbao = (name) => ({ [name]: readFileSync(shared('samples/elevation/bilbao', name)) });
    await button(page, 'Data').click();
    await framing(page, () => openFiles(page, bilbao('DEM.tif')));
    const bare = shadeCentre(await mapPicture(page, 'app/bilbao-ground')).count;
    await framing(page, () => openFiles(page, bilbao('BDSM.tif')));
    await page.getByRole('group', { name: 'BDSM.tif' }).getByLabel('It holds').selectOption('heights');
    await page.getByLabel('Under trees').waitFor();
    await settled(page);
    const built = shadeCentre(await mapPicture(page, 'app/bilbao-built')).count;
    assert.ok(bare < 1500 && built > 16_000, `${bare} shaded pixels, then ${built}`);

    await openFiles(page, { 'photo.tif': await page.screenshot({ type: 'jpeg' }) });
    await page.getByRole('alert').filter({ hasText: 'photo.tif' }).waitFor();
  },
);

test(
  'a raster whose CRS is not supported says so, and is shaded once it is given one',
  needs('GDAL', 'SHADECAST_SHARED'),
  async () => {
    const file = output('unnamed.tif');
    const corners = '-a_srs ESRI:54042 -a_ullr 500000 4790000 501000 4789000 -outsize 100 100'.split(' ');
    execFileSync('gdal_translate', ['-q', ...corners, shared('samples/elevation/bilbao/DEM.tif'), file]);
    const page = await app.open('t=2026-12-21T11:00Z', WIDE);
    await button(page, 'Data').click();
    await openFiles(page, { 'unnamed.tif': readFileSync(file) });
    const layer = page.getByRole('group', { name: 'unnamed.tif' });
    await layer.getByRole('alert').filter({ hasText: 'Winkel' }).waitFor();
    await layer.getByLabel('Its CRS').fill('EPSG:25830');
    await framing(page, () => layer.getByLabel('Its CRS').press('Enter'));
    assert.equal(typeof (await inSun(page, -2.9938, 43.258)), 'boolean');
    assert.equal(await layer.getByText('Winkel').count(), 0);
  },
);

test(
  "Innsbruck's buildings shade its streets, from a file and from a basemap, whose failure leaves the terrain's shade",
  needsShared,
  async () => {
    const source = { type: 'vector', tiles: [`${app.server.url}/basemap/{z}/{x}/{y}.pbf`], minzoom: 9, maxzoom: 14 };
    const layers = [
      { id: 'buildings', type: 'fill', source: 'source', 'source-layer': 'building', paint: { 'fill-color': '#ccc' } },
    ];
    const style = `data:application/json,${encodeURIComponent(JSON.stringify({ version: 8, sources: { source }, layers }))}`;
    app.server.mount('/basemap/', shared('samples/basemap'));
    // With `flat`, a file's roofs are not painted, so the two pictures can differ in their shade alone.
    const view = 'map=16.5/47.2665/11.394&t=2026-12-21T11:00Z&color=0000ff&opacity=1&flat=1';
    const options = {
      config: { ...TYROL, basemaps: [{ id: 'b', name: 'B', style }] },
      viewport: { width: 480, height: 640 },
    };
    const page = await app.open(view, options);
    const picture = async (name) => (await settled(page), mapPicture(page, name));
    await button(page, 'Data').click();
    await page.getByRole('switch', { name: 'The basemap’s buildings' }).waitFor();
    // The file states 5 m where the tiles have their placeholder.
    await page.getByRole('switch', { name: 'Guess missing heights' }).uncheck();
    await page.getByLabel('Height of those without a mapped one').fill('5');
    const fromBasemap = await picture('app/innsbruck-basemap');
    await page.getByRole('switch', { name: 'The basemap’s buildings' }).uncheck();
    const [some, none] = [shadeCentre(fromBasemap).count, shadeCentre(await picture()).count];
    assert.ok(some > none + 0.35 * 480 * 640, `${some} shaded pixels with buildings, ${none} without`);

    await framing(page, () =>
      openFiles(page, { 'town.geojson': readFileSync(shared('samples/buildings/innsbruck.geojson')) }),
    );
    await page.getByText('Your buildings: 4,928').waitFor();
    await app.go(page, view);
    const differing = shareDiffering(fromBasemap, await picture('app/innsbruck-file'));
    assertWithin(differing, 0.075, 'share of pixels that differ between the tiles’ shade and the file’s');
    await app.go(page, view.replace('11:00', '14:45'));
    assert.equal(shadeCentre(await picture()).count, 480 * 640);
    assert.equal(await inSun(page, 11.394, 47.2665), false);

    app.server.mount('/basemap/', reply('text/plain', '', 400));
    await app.open(view, options);
    await page.getByRole('alert').filter({ hasText: 'buildings did not load' }).waitFor();
    assert.equal(shadeCentre(await picture()).count, none);
    assert.equal(await inSun(page, 11.394, 47.2665), true);
  },
);
