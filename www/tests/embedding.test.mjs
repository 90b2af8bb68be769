// The layers as guests in someone else's map.
import assert from 'node:assert/strict';
import { countGlObjects, EVENING, SAMPLE, showSample, startLayers } from './layers.mjs';
import { pixel, screenshot, shareDiffering } from './support/index.mjs';
import { after, afterEach, before, test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

const rig = await startLayers();
after(rig.close);
const SPOTS = [
  [100, 100],
  [300, 200],
];
let page;

before(async () => {
  page = await rig.open({ before: countGlObjects });
});

afterEach(async () => {
  assert.deepEqual([...page.problems, ...(await page.evaluate(() => window.errors))], []);
  assert.equal(await page.evaluate(() => window.map.getCanvas().getContext('webgl2').getError()), 0);
  await page.evaluate(() => window.map.remove());
});

async function showWithMarkers() {
  await showSample(page);
  await page.evaluate((spots) => window.markAt(spots, { size: 20 }), SPOTS);
  return screenshot(page);
}

test('adding, removing and adding before the wasm is ready leaves one live layer', async () => {
  await page.evaluate(
    async ([view, date]) => {
      window.map = window.makeMap(view);
      await window.map.once('load');
      window.errors = [];
      window.shade = new window.ShadeLayer({ source: '/sample/tiles.json', date: new Date(date) });
      await window.shade.addTo(window.map).remove().addTo(window.map).whenIdle();
    },
    [SAMPLE, EVENING],
  );
  assert.deepEqual(await page.evaluate(() => window.map.getLayersOrder()), ['paper', 'shadecast-credit', 'shadecast']);
  assert.equal(typeof (await page.evaluate(() => window.shade.inSun(window.map.getCenter()))), 'boolean');
});

for (const raised of [false, true]) {
  test(`pitched and turned ${raised ? 'on 3D terrain' : 'on a flat map'}, near ground is covered as in a fresh load`, async () => {
    const raise = () =>
      raised &&
      page.evaluate(() => {
        window.map.addSource('dem', window.shade.terrain.rasterDem()).setTerrain({ source: 'dem' });
        return window.shade.whenIdle();
      });
    const turn = (pitch, date) =>
      page.evaluate(
        ([pitch, date]) => window.map.jumpTo({ pitch }) && window.shade.setDate(new Date(date)).whenIdle(),
        [pitch, date],
      );
    await showSample(page, { bearing: 137, zoom: 12.5 });
    await raise();
    const pictures = [];
    for (const pitch of [0, 60, 85]) {
      await turn(pitch, '2026-09-23T04:00Z');
      const night = await screenshot(page, `embedding/night-${pitch}-${raised}`);
      const near = night.data.subarray(4 * 400 * (pitch === 85 ? 170 : 0)).filter((_, byte) => byte % 4 === 0);
      assert.ok(
        near.every((red) => red < 8),
        `night covers the ground at a pitch of ${pitch}`,
      );
      await turn(pitch, EVENING);
      pictures.push([await page.evaluate(() => window.view()), await screenshot(page, `embedding/${pitch}-${raised}`)]);
    }
    for (const [view, picture] of pictures) {
      await page.evaluate(() => window.shade.remove() && 0);
      await page.evaluate(
        ([view, date]) => {
          const options = { source: '/sample/tiles.json', color: '#000', opacity: 1, date: new Date(date) };
          window.shade = new window.ShadeLayer(options).addTo(window.map.jumpTo(view));
          return window.shade.whenIdle();
        },
        [view, EVENING],
      );
      assert.equal(shareDiffering(await screenshot(page), picture), 0, `share of other pixels at pitch ${view.pitch}`);
      assert.ok(picture.data.some((red, byte) => byte % 4 === 0 && red < 8));
    }
  });
}

test('a new time on 3D terrain redraws no draped tile, and looks as it does when it must be draped', async () => {
  await showSample(page, { bearing: 137, zoom: 12.5, pitch: 65 }, { look: 'natural', opacity: 0.55 });
  const tilesRedrawn = () =>
    page.evaluate(async (date) => {
      const { map, shade } = window;
      await shade.setDate(new Date(date - 3_600_000)).whenIdle();
      // MapLibre ends each draped tile with this call.
      const gl = map.getCanvas().getContext('webgl2');
      let count = 0;
      gl.generateMipmap = (target) => (count++, WebGL2RenderingContext.prototype.generateMipmap.call(gl, target));
      await shade.setDate(new Date(date)).whenIdle();
      return count;
    }, +new Date(EVENING));
  await page.evaluate(() => {
    window.map.addSource('dem', window.shade.terrain.rasterDem()).setTerrain({ source: 'dem', exaggeration: 1.5 });
  });
  assert.equal(await tilesRedrawn(), 0);
  const painted = await screenshot(page, 'embedding/on-terrain');

  await page.evaluate(() => {
    const source = { type: 'geojson', data: { type: 'FeatureCollection', features: [] } };
    window.map.addLayer({ id: 'houses', type: 'fill-extrusion', source }, 'shadecast');
  });
  assert.ok((await tilesRedrawn()) > 0);
  const draped = await screenshot(page, 'embedding/draped');
  assertWithin(shareDiffering(painted, draped, 32), 0.007, 'share of other pixels than when draped');
});

test('on 3D terrain and on the globe, markers stand on the ground and shade lies in its place', async () => {
  await showWithMarkers();
  const misses = await page.evaluate(async () => {
    const { map, shade, markers } = window;
    const miss = async () => {
      await shade.whenIdle();
      const [ours, theirs] = [markers.screenPoint(1), map.project(markers.position(1))];
      return { pixels: theirs.dist(ours), picked: await markers.pick(theirs.x, theirs.y) };
    };
    map
      .addSource('dem', shade.terrain.rasterDem())
      .setTerrain({ source: 'dem', exaggeration: 2 })
      .jumpTo({ pitch: 30 });
    const raised = await miss();
    map.setTerrain(null).setProjection({ type: 'globe' }).jumpTo({ pitch: 0, zoom: 9 });
    return [raised, await miss()];
  });
  for (const { pixels, picked } of misses) {
    assertWithin(pixels, 0.2, "pixels between a marker and the map's own projection");
    assert.equal(picked, 1);
  }
  await page.evaluate(() => window.markers.remove() && window.shade.whenIdle());
  const round = await screenshot(page, 'embedding/globe');
  await page.evaluate(() => window.map.setProjection({ type: 'mercator' }) && window.shade.whenIdle());
  assertWithin(shareDiffering(await screenshot(page), round, 128), 0.017, 'share of other pixels on the globe');
});

test('five quick style switches leave one layer under the labels, and fetch no tile again', async () => {
  const first = await showWithMarkers();
  const asked = rig.server.requests.length;
  const order = await page.evaluate(async () => {
    const { map, WHITE } = window;
    const sources = { places: { type: 'geojson', data: { type: 'FeatureCollection', features: [] } } };
    for (let round = 0; round < 5; round++) {
      const layers = [...WHITE.layers, { id: `labels-${round}`, type: 'symbol', source: 'places' }];
      map.setStyle({ ...WHITE, sources, layers }, { diff: round % 2 === 1 });
      if (round % 2 === 0) await new Promise(requestAnimationFrame);
    }
    await map.once('idle');
    await window.shade.whenIdle();
    return map.getLayersOrder().map((id) => id.replace(/-\d+$/, ''));
  });
  assert.deepEqual(order, ['paper', 'shadecast-credit', 'shadecast', 'labels', 'shadecast-markers']);
  assert.deepEqual(rig.server.requests.slice(asked), []);
  assert.equal(shareDiffering(await screenshot(page), first), 0);
});

test('a lost context, a resize and a canvas without size all bring back the same picture and markers', async () => {
  const first = await showWithMarkers();
  await page.evaluate(async () => {
    const loser = window.map.getCanvas().getContext('webgl2').getExtension('WEBGL_lose_context');
    loser.loseContext();
    await window.map.once('webglcontextlost');
    await new Promise((resolve) => setTimeout(resolve));
    loser.restoreContext();
    await window.map.once('webglcontextrestored');
    await window.shade.whenIdle();
  });
  assert.equal(shareDiffering(await screenshot(page), first), 0);
  page.problems = page.problems.filter((problem) => !/CONTEXT_LOST_WEBGL|Custom layer with id/.test(problem));
  for (const width of ['250px', '0', '']) {
    await page.evaluate((width) => {
      window.map.getContainer().style.width = width;
      return window.map.resize() && window.shade.whenIdle();
    }, width);
  }
  assert.equal(shareDiffering(await screenshot(page), first), 0);
  assert.equal(await page.evaluate(([x, y]) => window.markers.pick(x, y), SPOTS[1]), 1);
});

test('fifty mounts beside a second map leave memory and GL objects flat', async () => {
  const first = await showWithMarkers();
  const [early, late] = await page.evaluate(async (view) => {
    const { map, shade, markers } = window;
    const container = Object.assign(document.createElement('div'), { style: 'width: 64px; height: 64px' });
    const other = window.makeMap({ ...view, container: document.body.appendChild(container) });
    const guest = new window.ShadeLayer({ source: shade.terrain, date: shade.date });
    const pins = new window.MarkerLayer(guest, {
      points: { lng: [view.center[0]], lat: [view.center[1]] },
      sunState: false,
    });
    const usage = [];
    for (let mount = 1; mount <= 50; mount++) {
      pins.addTo(other);
      await guest.addTo(other).whenIdle();
      [pins, guest].forEach((layer) => layer.remove());
      if (mount === 5 || mount === 50) usage.push({ ...window.glObjects, wasm: window.wasmMemory.buffer.byteLength });
    }
    other.remove();
    container.remove();
    markers.addTo(map);
    await shade.whenIdle();
    return usage;
  }, SAMPLE);
  assert.deepEqual(late, early);
  assert.ok(early.Texture > 0);
  assert.equal(shareDiffering(await screenshot(page), first), 0);
});

test('labels above the layer look as they do without it', async () => {
  await showSample(page);
  await page.evaluate(async (coordinates) => {
    const data = new Uint8Array(40 * 40 * 4).map((_, byte) => [byte % 251, 40, 200, 255][byte % 4]);
    const source = { type: 'geojson', data: { type: 'Point', coordinates } };
    window.map.addImage('sign', { width: 40, height: 40, data });
    await window.map.addLayer({ id: 'labels', type: 'symbol', source, layout: { 'icon-image': 'sign' } }).once('idle');
  }, SAMPLE.center);
  await page.evaluate((spots) => window.markAt(spots, {}, 'labels'), SPOTS);
  const clip = { clip: { x: 181, y: 131, width: 38, height: 38 } };
  const over = await screenshot(page, 'embedding/label', clip);
  await page.evaluate(() => window.markers.remove() && window.shade.remove() && window.map.once('idle').then(() => {}));
  assert.equal(shareDiffering(await screenshot(page, undefined, clip), over, 0), 0);
  assert.equal(pixel(over, 19, 19)[2], 200);
});

test('an idle map draws no frames, and a turned one marches no more than its pixels', async () => {
  await showWithMarkers();
  const [frames, largest] = await page.evaluate(async () => {
    const { map, shade } = window;
    const gl = map.getCanvas().getContext('webgl2');
    let [frames, largest] = [0, 0];
    gl.viewport = (x, y, width, height) => {
      largest = Math.max(largest, x < 0 ? 0 : width * height);
      WebGL2RenderingContext.prototype.viewport.call(gl, x, y, width, height);
    };
    map.jumpTo({ bearing: 45 });
    await Promise.all([shade.whenIdle(), map.once('idle')]);
    map.on('render', () => frames++);
    for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
    return [frames, largest];
  });
  assert.equal(frames, 0);
  assert.ok(largest >= 400 * 300 && largest <= 1.2 * 400 * 300);
});

test('the poles, and the years 1900 and 2100, are drawn; the year 4000 is refused', async () => {
  await showSample(page);
  const refusal = await page.evaluate(async () => {
    const { map, shade } = window;
    for (const [lat, zoom, date] of [
      [85.05, 6, '1900-01-01'],
      [-85.05, 0, '2100-12-31'],
      [89.9, 14, '2026-06-21'],
    ]) {
      await shade.setDate(new Date(date)).whenIdle(map.jumpTo({ center: [0, lat], zoom, pitch: 60 }));
    }
    try {
      return shade.setDate(new Date('4000-01-01')) && '';
    } catch (error) {
      return error.message;
    }
  });
  assert.match(refusal, /years 1000 to 2999/);
});
