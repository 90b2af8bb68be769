/** Getting around: search, links, basemaps and 3D, against loopback stand-ins for the public services. */

import assert from 'node:assert/strict';
import {
  assertConeShadow,
  button,
  clockOf,
  CONE,
  mapPicture,
  PLAIN,
  settled,
  shadeCentre,
  SHIPPED,
  TYROL,
  useApp,
} from './support/app.mjs';
import { json, needsShared, pixel, reply, shared } from './support/index.mjs';
import { test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

const app = useApp();
const searchBox = (page) => page.getByRole('combobox', { name: /Search/ });

test('pasted coordinates are pinned, or refused with the reason', async () => {
  const page = await app.open('', { config: SHIPPED });
  await searchBox(page).fill('95, 200');
  assert.match(await page.locator('.results').innerText(), /not on the earth/);
  await searchBox(page).fill('36.25, -84.2');
  await searchBox(page).press('Enter');
  // The view then moves a little south, which lifts the pin clear of the panel.
  await page.waitForURL(/map=13\/36.2\d*\/-84.2&.*pin=36.25\/-84.2/);
});

test('a place is found by name with one request, and its name stays text', async () => {
  const place = (name, coordinates) => ({ geometry: { coordinates }, properties: { name, state: 'Tennessee' } });
  app.server.mount(
    '/photon',
    json({ features: [place('<img src=x>', [-84.3, 36.3]), place('Caryville', [-84.22, 36.3])] }),
  );
  const page = await app.open('', { config: { search: '/photon' } });
  await searchBox(page).fill('Cary & co');
  await page.getByRole('option', { name: '<img src=x> Tennessee' }).waitFor();
  await searchBox(page).press('ArrowDown');
  await searchBox(page).press('Enter');
  await page.waitForURL(/pin=36.3\/-84.22/);
  const asked = app.server.requests.filter((path) => path.startsWith('/photon'));
  assert.deepEqual(asked, ['/photon?q=Cary+%26+co&limit=6&lat=36.3&lon=-84.2']);
});

test('Enter goes to a name at once, also after a failure; the panel names it, and Back returns', async () => {
  app.server.mount('/flaky', reply('text/plain', '', 503));
  const start = 'map=12/36.25/-84.3&t=2026-09-23T13:00:00Z';
  const page = await app.open(start, { config: { search: '/flaky' } });
  await searchBox(page).fill('Caryville');
  await searchBox(page).press('Enter');
  await page.getByText('Press Enter to try again').waitFor();
  const answer = (name, coordinates) =>
    app.server.mount('/flaky', json({ features: [{ geometry: { coordinates }, properties: { name } }] }));
  answer('Caryville', [-84.22, 36.3]);
  await searchBox(page).press('Enter');
  await page.getByRole('heading', { name: 'Caryville' }).waitFor();
  answer('Jacksboro', [-84.18, 36.33]);
  await searchBox(page).fill('Jacksboro');
  await searchBox(page).press('Enter');
  await page.getByRole('heading', { name: 'Jacksboro' }).waitFor();

  await page.goBack();
  await page.getByRole('region', { name: 'Place' }).waitFor({ state: 'detached' });
  assert.match(page.url(), /place=Jacksboro/);
  await page.goBack();
  await page.waitForURL(/place=Caryville/);
  await page.goBack();
  assert.equal(await page.evaluate(() => window.shadecast.map.getCenter().lng), -84.3);
  assert.equal(page.url(), `${app.url}#${start}`);
});

test('a newcomer is told once what the dark is, and where the sample lies', async () => {
  const page = await app.open('', { newcomer: true });
  assert.match(await page.locator('.notice').innerText(), /Cumberland Mountains in Tennessee.*Dark ground is in shade/);
  await page.reload();
  await settled(page);
  assert.equal(await page.locator('.notice').count(), 0);
});

test('a failing basemap or search says so and never stops the shade', async () => {
  app.server.mount('/broken', reply('text/plain', '', 503));
  const config = { ...CONE.config, search: '/broken', basemaps: [{ id: 'b', name: 'B', style: '/broken' }] };
  const page = await app.open(`${CONE.view}&t=2026-09-23T07:00`, { config });
  assert.match(await page.getByRole('alert').textContent(), /basemap did not load.*503/);
  await searchBox(page).fill('Innsbruck');
  await page.getByText(/search service failed.*Coordinates work/).waitFor();
  assert.match(await page.locator('.results details').textContent(), /503/);
  assertConeShadow(shadeCentre(await mapPicture(page)));
});

test('my location pins the place, and a refusal says what to do', async () => {
  const page = await app.open('', {
    config: SHIPPED,
    geolocation: { latitude: 36.2, longitude: -84.23 },
    permissions: [],
  });
  await button(page, 'My location').click();
  assert.match(await page.getByRole('alert').innerText(), /Allow this site/);
  await page.context().grantPermissions(['geolocation']);
  await button(page, 'My location').click();
  await page.waitForURL(/pin=36.2\/-84.23/);
});

test('a share link restores view, time, mode and pin', async () => {
  const link =
    'map=12.5/36.31/-84.21/40/20&tz=Europe/Vienna&t=2026-12-21T15:04:00Z&mode=hours&pin=36.3/-84.2&height=10&opacity=0.8';
  const page = await app.open(link, {
    config: SHIPPED,
    permissions: ['clipboard-read', 'clipboard-write'],
    viewport: { width: 400, height: 600 },
    wait: false,
  });
  await button(page, 'Share').click();
  await button(page, 'Copy link').click();
  await button(page, 'Copied').waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), `${app.url}#${link}`);
  assert.deepEqual(
    await page.evaluate(({ map } = window.shadecast) =>
      [map.getZoom(), map.getBearing(), map.getPitch()].map((n) => +n.toFixed(3)),
    ),
    [12.5, 40, 20],
  );
  await page.getByRole('radio', { name: 'Shade' }).check();
  assert.equal(await clockOf(page), '16:04 21 Dec 2026 UTC+1');
  assert.equal(await page.getByRole('alert').count(), 0);
});

test('a damaged link opens with what is sound, and a notice', async () => {
  const page = await app.open('map=12/36.3&t=2026-09-23T09:00-04:00&pin=999/x&tz=Mars&color=<b>&mo');
  assert.match(await page.getByRole('alert').innerText(), /damaged.*“map”, “pin”, “tz”, “color”, “mo”/);
  assert.equal(await clockOf(page), '09:00 23 Sep 2026 UTC−4');
  await page.waitForURL(/#map=11.6\/36.3029\/-84.2458&t=2026-09-23T13:00:00Z$/);
});

test(
  'on a vector basemap the shade lies over the roads and under the labels, through style switches',
  needsShared,
  async () => {
    const source = {
      type: 'vector',
      tiles: [`${app.server.url}/basemap/{z}/{x}/{y}.pbf`],
      minzoom: 9,
      maxzoom: 14,
      attribution: '© OpenStreetMap contributors',
    };
    const style = (ground) => ({
      version: 8,
      sources: { source },
      layers: [
        { id: 'ground', type: 'background', paint: { 'background-color': ground } },
        {
          id: 'roads',
          type: 'line',
          source: 'source',
          'source-layer': 'transportation',
          paint: { 'line-color': '#0f0', 'line-width': 3 },
        },
        {
          id: 'names',
          type: 'symbol',
          source: 'source',
          'source-layer': 'place',
          layout: { 'text-field': '{name}', 'text-size': 30 },
          paint: { 'text-color': '#f00' },
        },
      ],
    });
    app.server.mount('/basemap/', shared('samples/basemap'));
    app.server.mount('/white', json(style('#fff')));
    app.server.mount('/grey', json(style('#ccc')));
    const basemaps = ['white', 'grey'].map((id) => ({ id, name: id, style: `/${id}` }));
    const page = await app.open('map=13/47.265/11.395&t=2026-12-21T12:00&color=0000ff&opacity=1', {
      config: { ...TYROL, basemaps },
      viewport: { width: 640, height: 480 },
    });
    await page.getByText('OpenStreetMap contributors').waitFor();
    const count = async (name) => {
      await settled(page);
      const picture = await mapPicture(page, name);
      const pixels = Array.from({ length: 640 * 480 }, (_, i) => pixel(picture, i % 640, i / 640).join());
      return ['255,0,0,255', '0,255,0,255'].map((color) => pixels.filter((each) => each === color).length);
    };
    const [labels, roads] = await count('app/basemap-noon');
    assert.ok(labels > 1500 && roads > 55_000, `${labels} label and ${roads} road pixels`);

    await button(page, 'Map').click();
    for (const id of ['grey', 'relief', 'white', 'relief', 'grey']) await page.getByLabel('Basemap').selectOption(id);
    await page.waitForFunction(
      ({ map } = window.shadecast) =>
        map.getLayer('ground') && map.getPaintProperty('ground', 'background-color') === '#ccc',
    );
    await page.getByRole('slider', { name: 'Time of day' }).fill('1300');
    const [labelsAtNight, roadsAtNight] = await count('app/basemap-night');
    assertWithin(labelsAtNight / labels - 1, 0.01, 'share of the labels’ pixels that night changes');
    assert.equal(roadsAtNight, 0);
  },
);

test('3D tilts the map and raises its ground, and the globe shows day and night', async () => {
  const page = await app.open('map=12/36.3/-84.25&t=2026-09-23T13:00Z&color=0000ff&opacity=1', {
    viewport: { width: 360, height: 480 },
  });
  await button(page, '3D').click();
  await page.waitForURL(/\/0\/60&.*terrain=1/);
  await settled(page);
  assertWithin((await page.evaluate(() => window.shadecast.map.getCenterElevation())) - 667, 5, 'metres of ground');
  assert.ok(shadeCentre(await mapPicture(page, 'app/3d')).count > 17_000);

  await app.open('map=0/0/0&t=2026-09-23T06:00Z&globe=1&color=0000ff&opacity=1', { config: PLAIN });
  const night = shadeCentre(await mapPicture(page, 'app/globe'));
  assert.ok(night.x < -32 && Math.abs(night.y) < 0.75, `night lies around ${night.x}, ${night.y}`);
});
