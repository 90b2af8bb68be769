/** Scenes: on the device, in a file and in a link. */

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { button, download, finger, gpx, openFiles, PHONE, SHIPPED, useApp } from './support/app.mjs';
import { openPage, repo } from './support/index.mjs';
import { isKept, manifestIn, region, showData, zipOf } from './support/steps.mjs';
import { test } from './support/in-chromium.mjs';

const app = useApp();
const STREET = 'map=17/0.1/0.1&tz=UTC&t=2026-09-23T08:52';
const OPTIONS = { config: SHIPPED, viewport: { width: 760, height: 560 } };
const layers = (page) => page.locator('.layer b, .opened span').allInnerTexts();

const square = (lng, lat) => [
  [
    [lng, lat],
    [lng + 1e-4, lat],
    [lng + 1e-4, lat + 1e-4],
    [lng, lat + 1e-4],
    [lng, lat],
  ],
];
const feature = (type, coordinates, properties = {}) => ({
  type: 'Feature',
  properties,
  geometry: { type, coordinates },
});
const collection = (...features) => JSON.stringify({ type: 'FeatureCollection', features });

async function open(page, name, content, shows) {
  await showData(page);
  await openFiles(page, { [name]: content });
  await shows.waitFor();
}

async function draw(page, x, height) {
  await showData(page);
  await button(page, 'Draw a planned building').click();
  for (const [right, down] of [
    [0, 0],
    [40, 0],
    [90, 90],
  ])
    await page.mouse.click(x + right, 200 + down);
  await button(page, 'Undo corner').click();
  for (const [right, down] of [
    [40, 60],
    [0, 60],
    [2, 1],
  ])
    await page.mouse.click(x + right, 200 + down);
  await page.getByLabel('Height, m').fill(String(height));
  await button(page, 'Done').click();
}

test('a scene outlasts a reload, goes into a file and a link, and opens whole from each', async () => {
  const page = await app.open(`${STREET}&pin=0.1/0.1005&height=2`, OPTIONS);
  await draw(page, 450, 12);
  await draw(page, 560, 60.5);
  await showData(page);
  await page.getByRole('group', { name: 'Planned building 1' }).getByRole('button', { name: 'Remove' }).click();
  const { features } = JSON.parse((await download(page, button(page, 'Drawn things as GeoJSON'))).bytes);
  assert.deepEqual(
    features.map(({ properties, geometry }) => [properties, geometry.coordinates[0].length]),
    [[{ kind: 'building', name: 'Planned building 2', height: 60.5 }, 5]],
  );

  const mostlyPolygons = collection(
    feature('Point', [0.1, 0.1]),
    ...[0.101, 0.102].map((lat) => feature('Polygon', square(0.1, lat))),
  );
  await open(page, 'north.geojson', mostlyPolygons, page.getByText('Your buildings: 3.'));
  await open(
    page,
    'south.geojson',
    collection(feature('Polygon', square(0.1, 0.099))),
    page.getByText('Your buildings: 4.'),
  );
  const south = page.getByRole('group', { name: 'south.geojson' });
  await south.getByRole('switch', { name: 'Guess missing heights' }).uncheck();
  await south.getByRole('spinbutton').fill('33');
  await open(
    page,
    'walk.gpx',
    gpx([
      [0.1, 0.1],
      [0.101, 0.1],
    ]),
    region(page, 'Route'),
  );
  await page.getByLabel('On the flat').fill('6');
  await open(page, 'huts.csv', 'lat,lon,latitude,longitude,kind\n0.1,0.1,9,9,hut', region(page, 'Columns'));
  await button(page, 'Open').click();
  await page.getByLabel('Category').selectOption('kind');
  await page.getByLabel('Height above ground').fill('7');
  await showData(page);
  await isKept(page);
  const shown = await layers(page);
  assert.deepEqual(shown, ['huts.csv', 'walk.gpx', 'north.geojson', 'south.geojson', 'Planned building 2']);
  const saved = await download(page, button(page, 'Save scene'));
  assert.match(saved.name, /^shadecast-scene-Planned-building-2-\d{4}-\d\d-\d\dT\d{6}Z\.shadecast$/);
  const manifest = await manifestIn(saved);
  assert.ok(
    manifest.elevation && !manifest.link.includes('dem='),
    'the file names the source that its link leaves out',
  );
  assert.match(manifest.link, /pin=0.1\/0.1005&height=2/);
  assert.deepEqual(
    manifest.layers.map(({ settings }) => settings.height ?? settings.speed ?? settings.defaultHeight),
    [null, 33, 7, 6],
  );

  /** All that a scene holds is in its file, so one that has come back whole saves the same again. */
  async function assertWhole() {
    await showData(page);
    await page.getByText('Your buildings: 4.').waitFor();
    assert.deepEqual(await manifestIn(await download(page, button(page, 'Save scene'))), manifest);
  }
  await page.waitForURL(/drawn=building\/60.5\//);
  const link = page.url();
  await page.goto(`${app.server.url}/blank`);
  await page.goto(app.url);
  await page.getByText('Your scene is back: 1 drawn thing, north.geojson, south.geojson and 2 more.').waitFor();
  await assertWhole();

  await region(page, 'Data').getByRole('button', { name: 'Start afresh' }).click();
  await button(page, 'Undo').click();
  await assertWhole();
  await region(page, 'Data').getByRole('button', { name: 'Start afresh' }).click();
  await page.getByText(/^What you draw and open is kept/).waitFor();
  assert.deepEqual(await layers(page), []);
  await openFiles(page, { 'renamed.zip': saved.bytes });
  await assertWhole();

  const flipped = Buffer.from(saved.bytes);
  flipped[flipped.indexOf('60.5')] ^= 1;
  const refused = [
    [saved.bytes.subarray(0, -200), /damaged/],
    [flipped, /damaged/],
    [await zipOf({ ...manifest, version: 2 }), /newer Shadecast/],
  ];
  for (const [index, [bytes, reason]] of refused.entries()) {
    await open(
      page,
      `${index}.shadecast`,
      bytes,
      page
        .getByRole('alert')
        .filter({ hasText: `${index}.shadecast` })
        .filter({ hasText: reason }),
    );
  }
  assert.deepEqual(await layers(page), shown);

  // Somebody else's browser gets the drawing, but no file.
  await app.open(new URL(link).hash.slice(1), OPTIONS);
  await showData(page);
  assert.deepEqual(
    JSON.parse((await download(page, button(page, 'Drawn things as GeoJSON'))).bytes).features,
    features,
  );
  assert.deepEqual(await layers(page), ['Planned building 2']);
  assert.deepEqual(page.problems, []);
});

test('a scene of version 1 opens, keeps what a later release added, and is shared by two tabs', async () => {
  const page = await app.open('', { ...OPTIONS, locale: 'en' });
  const manifest = JSON.parse(readFileSync(repo('www/tests/fixtures/scene-1.json')));
  await open(page, 'old.shadecast', await zipOf(manifest), page.getByText('Some things in this scene are not known'));
  await page.getByText('Your buildings: 1.').waitFor();
  const { drawn, layers: kept } = await manifestIn(await download(page, button(page, 'Save scene')));
  // A setting that the file lacks is saved with its default.
  Object.assign(manifest.layers[0].settings, { untaggedHeight: 5, worldCanopy: false });
  assert.deepEqual([drawn, kept], [manifest.drawn, manifest.layers]);
  await isKept(page);

  // A link adds its drawing to the person's own, in the other tab too.
  const [other] = await Promise.all([
    page.waitForEvent('popup'),
    page.evaluate(
      (url) => void window.open(url),
      `${app.url}#${STREET}&drawn=building/9/1000000:1000000:900:0:0:900/A%20shed%257E`,
    ),
  ]);
  await page.getByRole('group', { name: 'A shed~' }).waitFor();
  await other.close();
  assert.deepEqual(await layers(page), ['Tower', 'A shed~']);
});

test('storage that is blocked or full is said at once, and drawing works by touch', async () => {
  const blocked = () =>
    Object.defineProperty(window, 'indexedDB', {
      get() {
        throw new DOMException('Denied.', 'SecurityError');
      },
    });
  const phone = await app.open(STREET, {
    config: SHIPPED,
    ...PHONE,
    viewport: { width: 390, height: 640 },
    locale: 'en',
    wait: false,
  });
  await phone.addInitScript(blocked);
  await phone.reload();
  await showData(phone);
  assert.equal(await phone.getByRole('alert').count(), 0);
  await button(phone, 'Draw a planned building').tap();
  const touch = await finger(phone);
  for (const [x, y] of [
    [120, 200],
    [220, 200],
    [220, 280],
    [128, 206],
  ])
    await touch.tap({ x, y });
  const field = await phone.getByLabel('Height, m').boundingBox();
  assert.ok(field.y > 0 && field.y + field.height < 640, `the height's field is at ${field.y}`);
  await phone
    .getByRole('alert')
    .filter({ hasText: /storage is blocked.*gone when you leave/ })
    .waitFor();
  assert.equal(
    (await manifestIn(await download(phone, button(phone, 'Save the scene as a file')))).drawn.features.length,
    1,
  );
  await phone.close();

  const page = await openPage(app.browser, `${app.server.url}/blank`, { viewport: OPTIONS.viewport });
  await app.services.standIn(page.context());
  const session = await page.context().newCDPSession(page);
  await session.send('Storage.overrideQuotaForOrigin', { origin: app.server.url, quotaSize: 100_000 });
  await page.goto(`${app.url}#${STREET}&drawn=building/9/1000000:1000000:900:0:0:900/Shed`);
  const large = `lat,lon,note\n0.1,0.1,${'x'.repeat(3e6)}`;
  await open(
    page,
    'large.csv',
    large,
    page.getByRole('alert').filter({ hasText: 'storage is full, so “large.csv” will be gone' }),
  );
  const asked = page.waitForEvent('dialog').then((dialog) => dialog.accept().then(() => dialog.type()));
  await page.goto(app.url);
  assert.equal(await asked, 'beforeunload');
  await page.getByText('Not kept on this device, and to be opened again: “large.csv”.').waitFor();
  await showData(page);
  assert.deepEqual(await layers(page), ['Shed']);
});
