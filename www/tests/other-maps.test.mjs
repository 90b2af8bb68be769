/** The Leaflet layer, and ShadeMap's interface on both map libraries. */
/* global L, maplibre, MarkerLayer, ShadeLayer, ShadeMap, map, shade */

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { cone, coneTiles, shadeCentre, tileIn } from './support/cone.mjs';
import { bundlePage, launch, openPage, pixel, reply, screenshot, serve, shareDiffering } from './support/index.mjs';

let browser, server;
before(async () => {
  // Only the page's own function can read these: tens of metres in red, and the rest in blue.
  const odd = coneTiles(undefined, (height) => [Math.floor(height / 10), 77, height % 10]);
  const oddTile = (request, response) => reply('image/png', odd(...tileIn(request.url).reverse()))(request, response);
  server = await serve({ '/': await bundlePage('www/tests/pages/other-maps.js'), '/cone/': cone, '/odd/': oddTile });
  browser = await launch();
});
after(() => Promise.all([browser.close(), server.close()]));

const open = () => openPage(browser, server.url, { viewport: { width: 400, height: 240 } });
const BARE = { style: '.leaflet-control, .leaflet-marker-icon { visibility: hidden }' };

async function openLeaflet() {
  const page = await open();
  await page.evaluate(() => {
    window.map = L.map('map');
    const options = { source: '/cone/tiles.json', date: new Date('2026-09-23T07:00Z'), color: '#00f', opacity: 1 };
    window.shade = new ShadeLayer(options).addTo(map);
    map.setView([0, 0], 11);
    return shade.whenIdle();
  });
  return page;
}

test('through a Leaflet zoom animation the shade stays within a pixel of a marker', async () => {
  const page = await openLeaflet();
  const before = shadeCentre(await screenshot(page, 'leaflet/before', BARE));
  assert.ok(before.x < -20 && before.count > 500, JSON.stringify(before));

  // The marker stands on the middle of the shadow. The transition is held at each stage while it is photographed.
  await page.evaluate(({ x, y }) => {
    const icon = L.divIcon({ iconSize: [2, 2], className: '' });
    L.marker(map.containerPointToLatLng([Math.round(200 + x), Math.round(120 + y)]), { icon }).addTo(map);
    // Without a layout first, the marker would have no place to move from.
    document.body.getBoundingClientRect();
    const { setTimeout } = window;
    window.setTimeout = (callback, delay) =>
      delay === 250 ? (window.finishZoom = callback) : setTimeout(callback, delay);
    map.once('zoomanim', () =>
      queueMicrotask(() => document.getAnimations().forEach((animation) => animation.pause())),
    );
    map.setZoomAround(L.point(110, 150), 12);
  }, before);
  await page.waitForFunction(() => window.finishZoom);
  const rest = { x: before.x + 0.5 - Math.round(before.x), y: before.y + 0.5 - Math.round(before.y) };
  const scales = [];
  for (const stage of [15, 50, 120, null]) {
    await page.evaluate((time) => {
      document.getAnimations().forEach((animation) => (time ? (animation.currentTime = time) : animation.finish()));
      return time ?? (window.finishZoom(), shade.whenIdle());
    }, stage);
    const shadow = shadeCentre(await screenshot(page, `leaflet/zoom-${stage}`, BARE), 105);
    const marker = await page.locator('.leaflet-marker-icon').boundingBox();
    const scale = Math.sqrt(shadow.count / before.count);
    const apart = Math.hypot(
      200.5 + shadow.x - scale * rest.x - (marker.x + 1),
      120.5 + shadow.y - scale * rest.y - (marker.y + 1),
    );
    assert.ok(apart <= 1, `${apart} px apart at ${stage} ms`);
    scales.push(scale);
  }
  assert.ok(scales[0] < scales[1] && scales[1] < scales[2] && scales[3] > 1.9, `${scales}`);
  assert.deepEqual(page.problems, []);
});

test('Leaflet markers know their sun, and the layers come back from a lost context and leave nothing behind', async () => {
  const page = await openLeaflet();
  await page.getByText('A cone').waitFor();
  const counts = await page.evaluate(() => {
    const markers = new MarkerLayer(shade, { points: { lng: [-0.03, 0.03, 0.06], lat: [0, 0, 0] } }).addTo(map);
    window.clicked = new Promise((resolve) => markers.on('click', resolve));
    return new Promise((resolve) => markers.on('count', resolve));
  });
  assert.deepEqual(counts, { sun: 2, shade: 1, unknown: 0 });
  const before = await screenshot(page, 'leaflet/markers');
  await page.mouse.click(156, 120);
  assert.deepEqual(await page.evaluate(() => window.clicked), { index: 0, state: 'shade', x: 156, y: 120 });
  await page.mouse.move(5, 200);
  await page.evaluate(async () => {
    const canvas = document.querySelector('canvas');
    const context = canvas.getContext('webgl2').getExtension('WEBGL_lose_context');
    const next = (type) => new Promise((resolve) => canvas.addEventListener(type, () => setTimeout(resolve)));
    await Promise.all([next('webglcontextlost'), context.loseContext()]);
    await Promise.all([next('webglcontextrestored'), context.restoreContext()]);
    await shade.whenIdle();
  });
  assert.equal(shareDiffering(before, await screenshot(page)), 0);
  await page.evaluate(() => shade.remove().addTo(map).whenIdle());
  assert.equal(shareDiffering(before, await screenshot(page)), 0);
  await page.evaluate(() => void shade.remove());
  assert.deepEqual([await page.locator('canvas').count(), await page.getByText('A cone').count()], [0, 0]);
  assert.deepEqual(
    page.problems.filter((text) => !text.includes('CONTEXT_LOST_WEBGL')),
    [],
  );
});

for (const library of ['MapLibre', 'Leaflet']) {
  test(`a program written for ShadeMap runs on ${library}`, async () => {
    const page = await open();
    await page.evaluate(async (leaflet) => {
      document.querySelector('#map').style.background = '#fff';
      const corners = [
        [0.02, 0.01],
        [0.025, 0.01],
        [0.025, 0.02],
        [0.02, 0.02],
        [0.02, 0.01],
      ];
      const options = {
        apiKey: 'ignored',
        date: new Date('2026-09-23T07:00Z'),
        terrainSource: {
          tileSize: 256,
          maxZoom: 11,
          getSourceUrl: ({ x, y, z }) => `/odd/${y}/${x}/${z}`,
          getElevation: ({ r, b }) => 10 * r + b,
        },
        getFeatures: async () => [
          { type: 'Feature', properties: { height: 400 }, geometry: { type: 'Polygon', coordinates: [corners] } },
        ],
        debug: (message) => (window.lastMessage = message),
      };
      const style = { version: 8, sources: {}, layers: [] };
      window.map = leaflet ? L.map('map').setView([0, 0], 11) : new maplibre.Map({ container: 'map', style, zoom: 10 });
      window.shade = (leaflet ? L.shadeMap(options) : new ShadeMap(options)).addTo(map);
      await new Promise((resolve) => shade.on('idle', resolve));
    }, library === 'Leaflet');
    const states = () =>
      page.evaluate(() =>
        Promise.all(
          [
            [160, 120],
            [240, 120],
            [224, 98],
          ].map(async (at) => `${await shade.isPositionInSun(...at)} ${await shade.isPositionInShade(...at)}`),
        ),
      );

    assert.deepEqual(await states(), ['false true', 'true false', 'false true']);
    const [red] = pixel(await screenshot(page, `shademap/${library}`), 160, 120);
    assert.ok(Math.abs(red - 0.7 * 255) < 2, `black at 0.3 over white gives ${red}`);
    assert.match(await page.evaluate(() => window.lastMessage), /tiles loaded/);

    await page.evaluate(() => void shade.setDate(new Date('2026-09-23T16:45Z')).setColor('#f00').setOpacity(1));
    assert.deepEqual(await states(), ['true false', 'false true', 'true false']);
    assert.deepEqual(pixel(await screenshot(page), 240, 120), [255, 0, 0, 255]);

    const hours = await page.evaluate(async () => {
      await shade.setSunExposure(true, {
        startDate: new Date('2026-09-23T06:00Z'),
        endDate: new Date('2026-09-23T14:00Z'),
      });
      return [shade.getHoursOfSun(200, 200), shade.getHoursOfSun(160, 120)];
    });
    // From 3 km the peak stands about 25 degrees high, which the sun passes at 07:35; 32 steps are 15 minutes each.
    assert.ok(hours[0] === 8 && Math.abs(hours[1] - 6.4) <= 0.25, `${hours}`);
    await page.evaluate(() => shade.setSunExposure(false).then(() => void shade.remove()));
    assert.deepEqual(pixel(await screenshot(page), 240, 120), [255, 255, 255, 255]);
    assert.deepEqual(page.problems, []);
  });
}
