/** Rasters on WebGPU, for which SwiftShader stands in: the kernels against the CPU, and the CPU taking over. */

import assert from 'node:assert/strict';
import { after, before, test } from './support/in-chromium.mjs';
import { assertWithin, bundlePage, launch, openPage, repo, serve } from './support/index.mjs';
import { block, collection, levelGrid, lngLatAt, PLOT_CRS, point } from './support/town.mjs';

const VIEW = { bounds: [-84.26, 36.27, -84.24, 36.28], width: 48, height: 30 };
const YEAR = { from: '2026-01-01T00:00Z', to: '2027-01-01T00:00Z' };
const DAY = { date: '2026-03-20T12:00Z', timeZone: 'Europe/Vienna', stepMinutes: 30 };
const PLOT = { bounds: [...lngLatAt(-30, -30), ...lngLatAt(30, 30)], width: 24, height: 24 };
let browser, server;

before(async () => {
  const routes = { '/': await bundlePage('www/tests/pages/answers.js'), '/sample': repo('tiles-cache/sample') };
  const flags = ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader'];
  [browser, server] = await Promise.all([launch(flags), serve(routes)]);
});

after(() => Promise.all([browser.close(), server.close()]));

/** A page with the sample as `window.terrain`. `inWorkers` is a function that each worker runs ahead of its own code. */
async function open(inWorkers = () => {}) {
  const page = await openPage(browser, server.url);
  await page.waitForFunction(() => window.Terrain);
  await page.evaluate(async (prelude) => {
    const { createObjectURL } = URL;
    URL.createObjectURL = (code) => createObjectURL(new Blob([`(${prelude})();`, code], { type: code.type }));
    window.terrain = await window.Terrain.open('/sample/tiles.json');
  }, String(inWorkers));
  return page;
}

const raster = (page, request) =>
  page.evaluate(async (request) => {
    for (const name of ['date', 'from', 'to']) if (request[name]) request[name] = new Date(request[name]);
    const { bands, backend, computedOn, description } = await window.sunRaster(window.terrain, request);
    return { values: bands.flatMap(({ values }) => [...values]), backend, computedOn, description };
  }, request);

/** Asserts that the GPU has done the work, and that its values lie a mean share from the CPU's. */
async function assertAsCpu(page, request, limit) {
  const gpu = await raster(page, { ...request, backend: 'gpu' });
  const cpu = await raster(page, { ...request, backend: 'cpu' });
  assert.deepEqual([gpu.backend, cpu.backend, cpu.computedOn], ['gpu', 'cpu', 'the CPU'], gpu.computedOn);
  assert.match(gpu.computedOn, /swiftshader/i);
  assert.deepEqual(gpu.values.map(Number.isNaN), cpu.values.map(Number.isNaN));
  assert.ok(new Set(cpu.values).size > 1);
  const sum = (values) => values.reduce((total, value) => total + (value || 0), 0);
  const apart = sum(gpu.values.map((value, cell) => Math.abs(value - cpu.values[cell])));
  assertWithin(apart / sum(cpu.values), limit, gpu.description);
  return gpu;
}

test('among hills, every measure on the GPU is that of the CPU', async () => {
  const page = await open();
  const timeZone = 'America/New_York';
  for (const request of [
    YEAR,
    { ...YEAR, measure: 'energy' },
    { measure: 'sky', above: 5 },
    { ...DAY, timeZone, measure: 'hours' },
    { ...DAY, timeZone, measure: 'light' },
    { date: '2026-09-23T22:30Z' },
  ]) {
    await assertAsCpu(page, { ...VIEW, ...request }, 0.0005);
  }
  assert.deepEqual(page.problems, []);
  await page.close();
});

test("among walls and crowns, and on a raster's own grid, the GPU's values are the CPU's", async () => {
  const page = await open();
  const rows = levelGrid(80, 1, 500).split('\n');
  rows.fill(`${'500 '.repeat(20)}${'512 '.repeat(10)}${'500 '.repeat(50)}`, 50, 60);
  await page.evaluate(
    async ([grid, crs]) => (window.terrain = await window.openElevation(new File([grid], 'plot.asc'), { crs })),
    [rows.join('\n'), PLOT_CRS],
  );
  assert.match((await assertAsCpu(page, { ...PLOT, measure: 'sky' }, 0.0005)).description, /own grid/);

  await page.evaluate(
    async ([houses, trees]) => {
      const { terrain } = await window.withBuildings(window.terrain, houses);
      window.terrain = (await window.withTrees(terrain, trees)).terrain;
    },
    [collection(block([0, 0, 12, 10], { height: 15 })), collection(point(10, -15, { height: 12, diameter: 8 }))],
  );
  await assertAsCpu(page, { ...PLOT, ...DAY, measure: 'hours' }, 0.0005);
  const { values } = await assertAsCpu(page, { ...PLOT, measure: 'sky', heightFrom: 'ground' }, 0.0005);
  // The house covers 5 by 4 cells' centres.
  assert.equal(values.filter(Number.isNaN).length, 20);
  assert.deepEqual(page.problems, []);
  await page.close();
});

test('auto asks for no adapter until the work is worth it, and leaves a software one alone', async () => {
  const page = await open(() => {
    const { requestAdapter } = navigator.gpu;
    navigator.gpu.requestAdapter = (wish) => (console.warn('asked'), requestAdapter.call(navigator.gpu, wish));
  });
  assert.equal((await raster(page, { ...VIEW, ...YEAR })).computedOn, 'the CPU');
  assert.deepEqual(page.problems, []);
  const large = await raster(page, { bounds: [-84.34, 36.22, -84.14, 36.38], width: 1200, height: 1200, ...YEAR });
  assert.match(large.computedOn, /^the CPU, since .*swiftshader.* is a program that stands in for a GPU$/i);
  assert.deepEqual([large.backend, page.problems], ['cpu', ['asked']]);
  await page.close();
});

const FAULTS = {
  'no adapter': [() => (navigator.gpu.requestAdapter = async () => null), /^the CPU, since WebGPU offers no GPU here$/],
  'a lost device': [
    () => {
      const { createCommandEncoder } = self.GPUDevice.prototype;
      self.GPUDevice.prototype.createCommandEncoder = function () {
        self.GPUDevice.prototype.createCommandEncoder = createCommandEncoder;
        this.destroy();
        return this.createCommandEncoder();
      };
    },
    /^the CPU, since .* failed: the device was lost/,
    'gpu',
  ],
  'too little memory': [
    () =>
      Object.defineProperty(self.GPUDevice.prototype, 'limits', {
        value: { maxBufferSize: 1024, maxStorageBufferBindingSize: 1024 },
      }),
    /^the CPU, since .* has too little memory for this work$/,
  ],
  'a buffer that is refused': [
    () => {
      const { createBuffer } = self.GPUDevice.prototype;
      self.GPUDevice.prototype.createBuffer = function (wish) {
        return createBuffer.call(this, wish.size > 1e8 ? { ...wish, size: 2 ** 40 } : wish);
      };
    },
    /^the CPU, since .* failed: .*size/,
  ],
};

for (const [name, [fault, reason, nextBackend = 'cpu']] of Object.entries(FAULTS)) {
  test(`with ${name} the CPU takes over, and the result says why`, async () => {
    const page = await open(fault);
    const request = { ...VIEW, measure: 'sky', backend: 'gpu' };
    const taken = await raster(page, request);
    assert.match(taken.computedOn, reason);
    assert.equal(taken.backend, 'cpu');
    assert.deepEqual(taken.values, (await raster(page, { ...request, backend: 'cpu' })).values);
    assert.equal((await raster(page, request)).backend, nextBackend);
    await page.close();
  });
}
