// The marker layer as a person sees it and points at it.
import assert from 'node:assert/strict';
import { EVENING, SAMPLE, showSample, startLayers } from './layers.mjs';
import { pixel, screenshot, shareDiffering } from './support/index.mjs';
import { after, afterEach, before, test } from './support/in-chromium.mjs';

const rig = await startLayers();
after(rig.close);
let page;

before(async () => {
  page = await rig.open();
  await showSample(page, {}, { opacity: 0 });
});

afterEach(async () => {
  assert.deepEqual([...page.problems, ...(await page.evaluate(() => window.errors))], []);
  await page.evaluate(
    ([view, date]) => {
      window.markers.remove();
      window.map.jumpTo(view);
      window.shade.setDate(new Date(date));
    },
    [SAMPLE, EVENING],
  );
});

/** Adds markers at CSS pixels, as `window.markers`. */
const place = (spots, options) => page.evaluate(([spots, options]) => window.markAt(spots, options), [spots, options]);
const pickAll = (spots) =>
  page.evaluate((spots) => Promise.all(spots.map(([x, y]) => window.markers.pick(x, y))), spots);
const GRID = Array.from({ length: 150 }, (_, index) => [25 + 25 * (index % 15), 30 + 26 * Math.floor(index / 15)]);
const SCREEN = [
  [0, 0],
  [400, 0],
  [400, 300],
  [0, 300],
];

for (const count of [1_000_000, 4_000_001]) {
  test(`of ${count} markers each id is picked exactly, and empty ground is nothing`, async () => {
    const ids = [0, 255, 256, 65_535, 65_536, 999_999, count - 2];
    const spots = ids.map((_, index) => [40 + 40 * index, 100]);
    await page.evaluate(
      ([count, ids, spots]) => {
        const [lng, lat] = [0, 1].map(() => new Float64Array(count).map((_, index) => (index % 6007) / 100));
        ids.forEach((id, index) => ([lng[id], lat[id]] = window.map.unproject(spots[index]).toArray()));
        window.markers = new window.MarkerLayer(window.shade, { points: { lng, lat } }).addTo(window.map);
        return window.shade.whenIdle();
      },
      [count, ids, spots],
    );
    assert.deepEqual(await pickAll([...spots, [200, 200]]), [...ids, null]);
  });
}

test('in a crowd that is drawn cell by cell, the marker that shows is the one picked', async () => {
  await page.evaluate(() => {
    const spread = (step) => Array.from({ length: 70_000 }, (_, index) => (index * step) % 1);
    const [x, y] = [spread(0.754_877_666), spread(0.569_840_291)];
    const color = { categories: x.map((_, index) => index % 3), values: ['#f00', '#0f0', '#00f'] };
    return window.markAt(
      x.map((_, index) => [400 * x[index], 300 * y[index]]),
      { size: 20, sunState: false, color },
    );
  });
  const picture = await screenshot(page, 'markers/crowd');
  const channel = ([x, y]) => pixel(picture, x, y).findIndex((value) => value === 255);
  const plain = GRID.filter((spot) => channel(spot) < 3).slice(0, 30);
  const picked = await pickAll(plain.map(([x, y]) => [x + 0.5, y + 0.5]));
  assert.equal(plain.length, 30);
  assert.deepEqual(
    picked.map((index) => index % 3),
    plain.map(channel),
  );
});

test('of overlapping markers the one on top is picked, by its shape', async () => {
  const by = (values) => ({ categories: [0, 1, 2], values });
  const style = {
    size: 40,
    sunState: false,
    color: by(['#f00', '#00f', '#0f0']),
    shape: by(['square', 'circle', 'triangle']),
  };
  await place(
    [
      [100, 100],
      [110, 100],
      [200, 100],
    ],
    style,
  );
  const picture = await screenshot(page, 'markers/overlap');
  assert.deepEqual(
    [pixel(picture, 105, 100), pixel(picture, 86, 86)],
    [
      [0, 0, 255, 255],
      [255, 0, 0, 255],
    ],
  );
  assert.deepEqual(
    await pickAll([
      [105, 100],
      [86, 86],
      [200, 82],
      [186, 86],
      [200, 118],
    ]),
    [1, 0, 2, null, null],
  );
});

test('in a scrolled page whose pixel ratio changes, hover and click stay right and edges crisp', async (t) => {
  await place(
    [
      [100, 100],
      [130, 100],
    ],
    { size: 24, sunState: false, color: '#040710' },
  );
  await page.evaluate(() => {
    document.body.style.padding = '500px 0';
    scrollTo(0, 460);
    window.seen = [];
    window.markers
      .on('hover', ({ index }) => (window.hovered = index))
      .on('click', ({ index }) => window.seen.push(index));
  });
  const devtools = await page.context().newCDPSession(page);
  const setRatio = async (deviceScaleFactor) => {
    await devtools.send('Emulation.setDeviceMetricsOverride', {
      width: 400,
      height: 300,
      deviceScaleFactor,
      mobile: false,
    });
    await page.evaluate(() => window.map.resize() && window.shade.whenIdle());
  };
  t.after(async () => {
    await page.evaluate(() => (document.body.style.padding = '0'));
    await setRatio(1);
  });
  for (const [round, ratio] of [1, 1.25, 2, 3].entries()) {
    await setRatio(ratio);
    const row = await page.evaluate(async (ratio) => {
      await window.map.redraw();
      const [gl, bytes] = [window.map.getCanvas().getContext('webgl2'), new Uint8Array(4 * 400 * ratio)];
      gl.readPixels(0, 200 * ratio, 400 * ratio, 1, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
      return [...bytes].filter((_, byte) => byte % 4 === 0);
    }, ratio);
    assert.ok(row.filter((red) => red > 20 && red < 245).length <= 4, `edges are one pixel wide at ${ratio}`);
    assert.ok(Math.abs(row.filter((red) => red < 128).length - 48 * ratio) <= 2);
    for (const [x, index] of [
      [110, 0],
      [120, 1],
      [160, null],
    ]) {
      await page.mouse.move(x, 140);
      await page.waitForFunction((index) => window.hovered === index, index);
    }
    await page.mouse.click(120, 140);
    await page.waitForFunction((round) => window.seen.length === round + 1 && window.seen[round] === 1, round);
    await page.mouse.move(300, 250);
    await page.waitForFunction(() => window.hovered === null);
  }
});

test('markers half a metre apart at zoom 21 are distinct and stand still', async () => {
  const [lng, lat] = SAMPLE.center;
  const points = { lng: [lng, lng + 0.5 / 89_700], lat: [lat, lat] };
  await page.evaluate((points) => {
    window.markers = new window.MarkerLayer(window.shade, { points, color: '#000', sunState: false }).addTo(window.map);
    window.map.jumpTo({ zoom: 21 });
    return window.shade.whenIdle();
  }, points);
  assert.deepEqual(
    await pickAll([
      [200, 150],
      [208.3, 150],
      [216.6, 150],
    ]),
    [0, null, 1],
  );
  const clip = (x) => ({ clip: { x, y: 130, width: 60, height: 40 } });
  const first = await screenshot(page, 'markers/zoom-21', clip(180));
  for (const step of [1, 2, 3]) {
    await page.evaluate(() => window.map.panBy([7, 0], { duration: 0 }) && window.shade.whenIdle());
    assert.equal(shareDiffering(await screenshot(page, undefined, clip(180 - 7 * step)), first, 4), 0);
  }
});

test('a box finds all 10,000 markers at one spot, a lasso only what it encloses, and arrows reach each', async () => {
  await place([...Array(10_000).fill([100, 100]), [140, 100], [100, 140], [140, 140]]);
  const found = await page.evaluate(() => {
    const { markers } = window;
    const box = markers.within([
      [90, 90],
      [110, 90],
      [110, 110],
      [90, 110],
    ]).length;
    const lasso = [
      ...markers.within([
        [150, 90],
        [150, 150],
        [90, 150],
        [115, 115],
      ]),
    ];
    const steps = [
      [null, 'up'],
      [0, 'right'],
      [9999, 'right'],
      [10_000, 'down'],
      [10_002, 'right'],
      [5, 'left'],
    ];
    return [box, lasso, steps.map((step) => markers.neighbour(...step))];
  });
  assert.deepEqual(found, [10_000, [10_000, 10_001, 10_002], [10_002, 1, 10_000, 10_002, null, 4]]);
});

test('markers follow the time, can be filtered and counted, and look different in the shade', async () => {
  await place(GRID, { size: 18, color: '#f00' });
  const survey = (date) =>
    page.evaluate(
      async ([date, screen]) => {
        const { shade, markers } = window;
        await shade.setDate(new Date(date)).whenIdle();
        const truth = Array.from({ length: markers.count }, (_, index) => shade.inSun(markers.position(index)));
        const lit = truth.flatMap((inSun, index) => (inSun ? [index] : []));
        while (markers.counts.sun !== lit.length) await new Promise(requestAnimationFrame);
        const filtered = [...markers.setFilter('sun').within(screen)];
        markers.setFilter('all');
        return { lit, filtered, counts: markers.counts, first: markers.sunState(lit[0]) };
      },
      [date, SCREEN],
    );
  const [noon, evening] = [await survey('2026-09-23T17:30Z'), await survey(EVENING)];
  assert.deepEqual(noon.counts, { sun: 150, shade: 0, unknown: 0 });
  assert.ok(evening.lit.length > 20 && evening.lit.length < 130);
  assert.deepEqual(
    [evening.filtered, evening.counts.shade, evening.first],
    [evening.lit, 150 - evening.lit.length, 'sun'],
  );
  const picture = await screenshot(page, 'markers/states');
  assert.deepEqual(
    GRID.flatMap(([x, y], index) => (pixel(picture, x, y)[0] > 200 ? [index] : [])),
    evening.lit,
  );

  await page.evaluate(() => window.markers.setFilter('shade') && window.shade.whenIdle());
  assert.deepEqual(await pickAll([GRID[evening.lit[0]]]), [null]);
  assert.deepEqual(pixel(await screenshot(page), ...GRID[evening.lit[0]]), [255, 255, 255, 255]);

  await place(GRID, { height: 1500 });
  await page.waitForFunction(() => window.markers.counts.sun === 150);
});

test('high contrast gives opaque marks with a black and a white outline', async () => {
  await place([[100.5, 100.5]], { size: 4, opacity: 0.1, color: '#888', highContrast: true });
  await page.evaluate(() =>
    window.map
      .setPaintProperty('paper', 'background-color', '#888')
      .once('idle')
      .then(() => {}),
  );
  const picture = await screenshot(page, 'markers/high-contrast');
  const row = Array.from({ length: 4 }, (_, step) => pixel(picture, 104 + step, 100)[0]);
  assert.ok(Math.min(...row) < 40 && Math.max(...row) > 190, `${row}`);
  await page.evaluate(() =>
    window.map
      .setPaintProperty('paper', 'background-color', '#fff')
      .once('idle')
      .then(() => {}),
  );
});

test('a marker stays while its centre is off the screen, and shows in every copy of the world', async () => {
  await place([[-8, 100]], { size: 40, sunState: false, color: '#f00' });
  assert.deepEqual(pixel(await screenshot(page), 4, 100), [255, 0, 0, 255]);
  await page.evaluate(() => {
    window.markers.setPoints({ lng: [179.9, -100], lat: [0, 0] });
    window.map.jumpTo({ center: [540, 0], zoom: 0 });
    return window.shade.whenIdle();
  });
  const [picture, spots] = [
    await screenshot(page),
    [
      [200, 150],
      [314, 150],
    ],
  ];
  assert.deepEqual(
    [await pickAll(spots), spots.map((spot) => pixel(picture, ...spot)[1])],
    [
      [0, 1],
      [0, 0],
    ],
  );
});

test('impossible markers are dropped and counted, and bad input is refused with nothing lost', async () => {
  await place([[100, 100]]);
  const [dropped, messages, count] = await page.evaluate(() => {
    const { markers } = window;
    markers.setPoints({ lng: [NaN, 1, 2, null, 3], lat: [0, 95, 2, 2, Infinity] });
    const attempts = [
      () => markers.setPoints({ lng: { length: 16_000_001 }, lat: { length: 16_000_001 } }),
      () => markers.setPoints({ lng: [1], lat: [] }),
      () => markers.setStyle({ shape: 'blob' }),
      () => markers.setStyle({ size: { numbers: [1], values: [4, 9] } }),
    ];
    const messages = attempts.map((attempt) => {
      try {
        return attempt() && '';
      } catch (error) {
        return error.message;
      }
    });
    return [markers.dropped, messages, markers.count];
  });
  assert.deepEqual([dropped, count], [4, 5]);
  [/16 million/, /one length/, /"blob" is not a shape/, /needs 5/].forEach((cause, i) =>
    assert.match(messages[i], cause),
  );
});

test('a large set whose index cannot be built is still searched, and the layer says why', async (t) => {
  const own = await rig.open();
  t.after(() => own.close());
  await own.route(/shadecast_answers_bg/, (route) => route.fulfill({ status: 404 }));
  await showSample(own, {}, { opacity: 0 });
  const [found, code] = await own.evaluate(async ([lng, lat]) => {
    const points = { lng: new Float64Array(500_000).fill(lng + 1), lat: new Float64Array(500_000).fill(lat) };
    points.lng[7] = lng;
    const markers = new window.MarkerLayer(window.shade, { points }).addTo(window.map);
    await window.shade.whenIdle();
    const failure = new Promise((resolve) => window.shade.on('error', ({ error }) => resolve(error.code)));
    const found = markers.within([
      [190, 140],
      [210, 140],
      [210, 160],
      [190, 160],
    ]);
    return [[...found], await failure];
  }, SAMPLE.center);
  assert.deepEqual([found, code], [[7], 'answers-not-loaded']);
  await place([]);
});
