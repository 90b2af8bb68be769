/** The layers on Leaflet, on older GL maps and on a bare canvas, and ShadeMap's interface on each map library. */
/* global L, maplibre, glMap, canvas, gl, MarkerLayer, ShadeLayer, ShadeMap, map, shade */

import assert from 'node:assert/strict';
import { assertConeShadow, cone, coneTiles, shadeCentre, tileIn } from './support/cone.mjs';
import { bundlePage, launch, openPage, pixel, reply, screenshot, serve, shareDiffering } from './support/index.mjs';
import { after, before, test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

let browser, server;
before(async () => {
  // Only the page's own function can read these: tens of metres in red, and the rest in blue.
  const odd = coneTiles(undefined, (height) => [Math.floor(height / 10), 77, height % 10]);
  const oddTile = (request, response) => reply('image/png', odd(...tileIn(request.url).reverse()))(request, response);
  server = await serve({ '/': await bundlePage('www/tests/pages/other-maps.js'), '/cone/': cone, '/odd/': oddTile });
  browser = await launch();
});
after(() => Promise.all([browser.close(), server.close()]));

/** Those that give a custom layer a bare matrix. The first has only WebGL1. */
const OLDER = { 'Mapbox GL JS 1.13': 'mapbox-gl-1/dist/mapbox-gl', 'MapLibre 4': 'maplibre-gl-4/dist/maplibre-gl' };

async function open(library) {
  const page = await openPage(browser, server.url, { viewport: { width: 400, height: 240 } });
  if (library in OLDER) {
    await page.addStyleTag({ url: `/node_modules/${OLDER[library]}.css` });
    await page.addScriptTag({ url: `/node_modules/${OLDER[library]}.js` });
  }
  await page.evaluate(() => {
    const { Map } = window.mapboxgl ?? window.maplibregl ?? maplibre;
    window.glMap = (layers, view) =>
      new Map({
        container: 'map',
        style: { version: 8, sources: {}, layers },
        zoom: 10,
        attributionControl: false,
        ...view,
      });
  });
  return page;
}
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
    // Right after this event Leaflet sets a timer that ends the zoom. Whatever it sets then is held back.
    map.once('zoomanim', () => {
      const { setTimeout } = window;
      const held = [];
      window.setTimeout = (callback) => void held.push(callback);
      queueMicrotask(() => {
        window.setTimeout = setTimeout;
        window.finishZoom = () => held.forEach((callback) => callback());
        document.getAnimations().forEach((animation) => animation.pause());
      });
    });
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
    assertWithin(apart, 0.55, `pixels between the shade and the marker at ${stage} ms`);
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

test("Leaflet's addLayer, groups and layers control show and hide the layers", async () => {
  const page = await open();
  await page.evaluate(() => {
    window.map = L.map('map').setView([0, 0], 11);
    window.shade = new ShadeLayer({
      source: '/cone/tiles.json',
      date: new Date('2026-09-23T07:00Z'),
      color: '#00f',
      opacity: 1,
    });
    const terrainSource = { getSourceUrl: ({ x, y, z }) => `/cone/${z}/${x}/${y}`, maxZoom: 11 };
    const overlays = {
      Shade: shade,
      Huts: L.layerGroup([new MarkerLayer(shade)]),
      Theirs: L.shadeMap({ terrainSource }),
    };
    L.control.layers(null, overlays, { collapsed: false }).addTo(map);
    map.addLayer(shade);
    return shade.whenIdle();
  });
  assertConeShadow(shadeCentre(await screenshot(page, 'leaflet/control', BARE)));
  const canvases = [];
  for (const name of ['Shade', 'Theirs', 'Huts', 'Shade', 'Theirs', 'Huts']) {
    await page.getByLabel(name).click();
    canvases.push(await page.locator('canvas').count());
  }
  assert.deepEqual(canvases, [0, 1, 1, 2, 1, 1]);
  await page.evaluate(() => void shade.remove());
  assert.equal(await page.getByLabel('Shade').isChecked(), false);
  await page.evaluate(() => void map.addLayer(shade).remove());
  assert.deepEqual([await page.locator('canvas').count(), await page.evaluate(() => shade.map)], [0, undefined]);
  assert.deepEqual(
    page.problems.filter((text) => !text.includes('CONTEXT_LOST_WEBGL')),
    [],
  );
});

test('a canvas layer draws the view that it is given, turned or not, and refuses one that is no view', async () => {
  const page = await open();
  const show = (bearing) =>
    page.evaluate((bearing) => {
      const view = { center: { lng: 0, lat: 0 }, zoom: 10, bearing, width: 400, height: 240 };
      window.shade ??= new canvas.ShadeLayer({
        source: '/cone/tiles.json',
        date: new Date('2026-09-23T07:00Z'),
        color: '#00f',
        opacity: 1,
      });
      document
        .querySelector('#map')
        .append(shade.mount({ requestFrame: () => requestAnimationFrame(() => shade.draw(view)) }));
      return shade.whenIdle();
    }, bearing);
  await show(0);
  assertConeShadow(shadeCentre(await screenshot(page)));
  await show(90);
  // With east up, the shadow that falls west points down.
  const { x, y, count } = shadeCentre(await screenshot(page, 'canvas/turned'));
  assertConeShadow({ x: -y, y: x, count });
  await assert.rejects(
    page.evaluate(() => shade.draw({ center: [0, 0], zoom: 1, width: 9, height: 9 })),
    /center.lng must be a number/,
  );
});

for (const library of Object.keys(OLDER)) {
  test(`on ${library} the shade lies among the map's layers, with markers, pitched, and through a new style`, async () => {
    const page = await open(library);
    await page.evaluate(async () => {
      window.paper = (id, colour, opacity) => ({
        id,
        type: 'background',
        paint: { 'background-color': colour, 'background-opacity': opacity },
      });
      window.map = glMap([window.paper('white', '#fff', 1), window.paper('veil', '#0f0', 0.2)]);
      const options = { source: '/cone/tiles.json', date: new Date('2026-09-23T07:00Z'), color: '#00f', opacity: 1 };
      window.shade = new gl.ShadeLayer(options).addTo(map, 'veil');
      const markers = new gl.MarkerLayer(shade, {
        points: { lng: [0.03, -0.03], lat: [0.03, 0] },
        color: '#f00',
      }).addTo(map);
      window.clicked = new Promise((resolve) => markers.on('click', resolve));
      await shade.whenIdle();
    });
    const flat = await screenshot(page, `older/${library}`);
    assertConeShadow(shadeCentre(flat, 150));
    assert.deepEqual(
      [pixel(flat, 170, 126), pixel(flat, 243, 76)],
      [
        [0, 51, 204, 255],
        [255, 0, 0, 255],
      ],
    );
    await page.mouse.click(156, 120);
    assert.deepEqual(await page.evaluate(() => window.clicked), { index: 1, state: 'shade', x: 156, y: 120 });

    const tip = await page.evaluate(async () => {
      map.setStyle({ version: 8, sources: {}, layers: [window.paper('other', '#fff', 1)] }, { diff: false });
      await new Promise((resolve) => map.once('style.load', resolve));
      map.jumpTo({ pitch: 50, bearing: -60, zoom: 10.5 });
      await shade.whenIdle();
      return [-0.02, 0.02].map((lng) => map.project([lng, 0])).map(({ x, y }) => [Math.round(x), Math.round(y)]);
    });
    const pitched = await screenshot(page, `older/${library}-pitched`);
    assert.deepEqual(
      tip.map((at) => pixel(pitched, ...at)),
      [
        [0, 0, 255, 255],
        [255, 255, 255, 255],
      ],
    );
    assert.deepEqual(page.problems, []);
  });
}

test("ShadeMap's tiles are Terrarium and its exposure ends now, unless a program says otherwise", async () => {
  const page = await open();
  const answers = await page.evaluate(async () => {
    const terrainSource = { tileSize: 256, maxZoom: 11, getSourceUrl: ({ x, y, z }) => `/cone/${z}/${x}/${y}` };
    const shade = new ShadeMap({ date: new Date('2026-09-23T07:00Z'), terrainSource }).addTo(glMap([]));
    const shaded = await shade.isPositionInShade(160, 120);
    await shade.setSunExposure(true);
    const none = shade.getHoursOfSun(350, 200);
    await shade.setSunExposure(true, { startDate: new Date(Date.now() - 86_400_000) });
    return [shaded, none, Math.round(shade.getHoursOfSun(390, 230) / 3)];
  });
  assert.deepEqual(answers, [true, 0, 4]);
});

for (const library of ['MapLibre', 'Leaflet', ...Object.keys(OLDER)]) {
  test(`a program written for ShadeMap runs on ${library}`, async () => {
    const page = await open(library);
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
        getFeatures: async (given) => [
          {
            type: 'Feature',
            properties: { height: given === map ? 400 : 0 },
            geometry: { type: 'Polygon', coordinates: [corners] },
          },
        ],
        debug: (message) => (window.lastMessage = message),
      };
      window.map = leaflet ? L.map('map').setView([0, 0], 11) : glMap([]);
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
    assertWithin(red - 0.7 * 255, 0.5, 'levels of black at 0.3 over white');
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
    assert.equal(hours[0], 8);
    assertWithin(hours[1] - 6.4, 0.11, 'hours of sun beside the cone');
    await page.evaluate(() => shade.setSunExposure(false).then(() => void shade.remove()));
    assert.deepEqual(pixel(await screenshot(page), 240, 120), [255, 255, 255, 255]);
    assert.deepEqual(
      page.problems.filter((text) => !text.includes('CONTEXT_LOST_WEBGL')),
      [],
    );
  });
}

for (const library of ['MapLibre', ...Object.keys(OLDER)]) {
  test(`${library} shows the terrain's credit for as long as the layer, and loads nothing for it`, async () => {
    const page = await open(library);
    // A narrow map folds its credits away.
    await page.setViewportSize({ width: 700, height: 240 });
    const asked = await page.evaluate(async () => {
      const asked = [];
      const transformRequest = (url) => (asked.push(url), { url });
      window.map = glMap([], { attributionControl: true, maxZoom: 24, transformRequest });
      window.shade = new gl.ShadeLayer({ source: '/cone/tiles.json' }).addTo(map);
      for (const zoom of [0, 24, 10]) await (map.setZoom(zoom), shade.whenIdle());
      return asked;
    });
    await page.getByText('A cone').waitFor();
    await page.evaluate(() => void shade.remove());
    await page.getByText('A cone').waitFor({ state: 'hidden' });
    assert.deepEqual([asked, page.problems], [[], []]);
  });
}
