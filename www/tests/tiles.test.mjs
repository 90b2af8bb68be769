// What the shade layer does with tiles that are missing, broken or slow.
import assert from 'node:assert/strict';
import { land, startLayers } from './layers.mjs';
import { stress } from './stress.mjs';
import { pixel, reply, screenshot, serve, shareDiffering } from './support/index.mjs';
import { after, before, test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

const rig = await startLayers();
after(rig.close);

// At the equator on this morning the sun stands 15° high in the east, so the hill's shadow is 1.9 km long.
const MORNING = '2026-09-23T06:52:00Z';
const VIEW = { center: [0.05, 0.05], zoom: 12 };
const hill = land((east, north) => Math.max(500 - Math.hypot(east - 6600, north - 5560), 0));
const source = (path, more) => ({ tiles: [`${path}/{z}/{x}/{y}.png`], tileSize: 256, maxzoom: 12, ...more });

let page;
const use = (source) =>
  page.evaluate(
    async ([source, view]) => {
      window.errors.length = 0;
      window.map.jumpTo(view);
      await window.shade.setSource(await window.Terrain.open(source)).whenIdle();
      return { errors: window.errors, inSun: window.shade.inSun(window.map.getCenter()), ...window.shade.progress };
    },
    [source, VIEW],
  );
const asked = (path) => rig.server.requests.filter((url) => url.startsWith(path));

let healthy;
before(async () => {
  rig.server.mount('/hill', hill);
  page = await rig.open();
  await page.evaluate(
    ([view, options]) => window.show(view, options),
    [VIEW, { source: source('/hill'), date: MORNING }],
  );
  healthy = await screenshot(page, 'tiles/healthy');
  assert.deepEqual([pixel(healthy, 200, 150)[0], pixel(healthy, 200, 20)[0]], [0, 255]);
});

test('far beyond its last zoom a source is asked for nothing finer, and edges stay smooth', async () => {
  await use(source('/hill'));
  await page.evaluate(() => {
    window.map.jumpTo({ center: [0.05, 0.0519], zoom: 17 });
    return window.shade.whenIdle();
  });
  assert.equal(Math.max(...asked('/hill').map((url) => Number(url.split('/')[2]))), 12);
  const picture = await screenshot(page, 'tiles/overzoomed');
  const edge = Array.from({ length: 400 }, (_, x) => {
    const column = Array.from({ length: 300 }, (_, y) => pixel(picture, x, y)[0] / 255);
    return column.reduce((sum, share) => sum + share);
  });
  assert.ok(
    edge.every((lit, x) => lit > 10 && lit < 290 && Math.abs(lit - (edge[x - 1] ?? lit)) < 1),
    `${edge}`,
  );
});

test('the parent stands in for a missing tile', async () => {
  rig.server.mount('/gappy', (request, response, next) =>
    request.url.startsWith('/12/') ? next() : hill(request, response),
  );
  const { errors, inSun, failed } = await use(source('/gappy'));
  assert.deepEqual([errors, inSun, failed], [[], false, 0]);
  assertWithin(shareDiffering(await screenshot(page), healthy, 128), 0.0006, 'share of other pixels from the parent');
});

const halfOf = (request, response) =>
  hill(request, { writeHead: () => ({ end: (png) => response.end(png.subarray(0, png.length / 2)) }) });
const withoutCors = (request, response) => {
  response.removeHeader('Access-Control-Allow-Origin');
  hill(request, response);
};

for (const [name, handler, message, attempts] of [
  ['HTTP 500', reply('text/plain', 'oops', 500), /HTTP 500/, 3],
  ['HTTP 429', reply('text/plain', 'slow down', 429), /HTTP 429/, 3],
  ['HTTP 403', reply('application/json', '{"message":"Quota exceeded"}', 403), /HTTP 403/, 1],
  ['a web page', reply('text/html', '<html>Log in</html>'), /web page/, 1],
  ['half a PNG', halfOf, /PNG|image/, 1],
  ['no CORS header', withoutCors, /CORS/, 3],
]) {
  test(`${name} is named, tried ${attempts} times, shown as unknown and not kept`, async (t) => {
    const middle = '/12/2048/2047.png';
    let failing = true;
    const server = await serve({
      '/': (request, response) => (failing && request.url === middle ? handler : hill)(request, response),
    });
    t.after(server.close);
    const { errors, inSun, failed } = await use(source(server.url));
    assert.match(errors.join(), message);
    assert.deepEqual(
      [inSun, failed > 0, server.requests.filter((url) => url === middle).length],
      [null, true, attempts],
    );
    const [red] = pixel(await screenshot(page, 'tiles/failed'), 200, 150);
    assert.ok(red > 100 && red < 240, `unknown ground is neither sun nor shade: ${red}`);

    failing = false;
    await page.evaluate(() => window.shade.retry().whenIdle());
    assert.equal(shareDiffering(await screenshot(page), healthy), 0);
  });
}

test('a tile that does not come in time is named, tried once and shown as unknown', async (t) => {
  const middle = '/12/2048/2047.png';
  // So long that it passes only when the page's clock is moved on.
  const timeout = 3_600_000;
  let onAsked;
  const isAsked = new Promise((resolve) => (onAsked = resolve));
  const server = await serve({
    '/': (request, response) => (request.url === middle ? onAsked : hill)(request, response),
  });
  const own = await rig.open();
  t.after(() => Promise.all([own.close(), server.close()]));
  await own.clock.install();
  await own.evaluate(
    async ([source, timeout, view, date]) => {
      window.shown = window.show(view, { source: await window.Terrain.open(source, { timeout }), date });
    },
    [source(server.url), timeout, VIEW, MORNING],
  );
  await isAsked;
  await own.clock.fastForward(timeout);
  const [errors, inSun, failed] = await own.evaluate(async () => {
    await window.shown;
    return [window.errors, window.shade.inSun(window.map.getCenter()), window.shade.progress.failed];
  });
  assert.match(errors.join(), /timed out/);
  assert.deepEqual([inSun, failed > 0, server.requests.filter((url) => url === middle).length], [null, true, 1]);
});

test('a fast pan cancels what it leaves behind, and the old shade stays meanwhile', async (t) => {
  const held = new Set();
  let holding = false;
  const server = await serve({
    '/': (request, response) => {
      if (!holding) return hill(request, response);
      held.add(response);
      response.on('close', () => held.delete(response));
    },
  });
  t.after(server.close);
  const until = async (condition) => {
    while (!condition()) await new Promise((resolve) => setTimeout(resolve, 20));
  };
  await use(source(server.url));
  holding = true;
  await page.evaluate(() => void window.map.jumpTo({ center: [40, 20] }));
  await until(() => held.size > 0);
  await page.evaluate((view) => void window.map.jumpTo(view), VIEW);
  await until(() => held.size === 0);
  assert.equal(shareDiffering(await screenshot(page), healthy), 0);

  await page.evaluate(async (source) => {
    window.shade.setSource(await window.Terrain.open(source));
  }, source(server.url));
  await until(() => held.size > 0);
  assert.equal(shareDiffering(await screenshot(page), healthy), 0);
});

test('with textures capped at 4,096, a box at zoom 18 and a ridge 30 km away both cast shadows', async () => {
  const capped = () => {
    const { getParameter } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.getParameter = function (name) {
      return name === this.MAX_TEXTURE_SIZE ? 4096 : getParameter.call(this, name);
    };
  };
  const box = (east, north) => Math.abs(east - 1000) < 10 && Math.abs(north - 1000) < 10;
  rig.server.mount(
    '/street',
    land((east, north) => (box(east, north) ? 20 : east > 31_000 ? 3000 : 0)),
  );
  const street = await rig.open({ before: capped, viewport: { width: 1000, height: 200 } });
  const degrees = (metres) => metres / 111_319.5;
  const lit = await street.evaluate(
    async ([source, centre, places]) => {
      await window.show({ center: centre, zoom: 18 }, { source, date: '2026-09-23T08:52:00Z' });
      const probe = () => places.map((lng) => window.shade.inSun({ lng, lat: centre[1] }));
      const high = probe();
      await window.shade.setDate(new Date('2026-09-23T06:08:00Z')).whenIdle();
      return [high, probe()];
    },
    [source('/street', { maxzoom: 17 }), [degrees(1000), degrees(1000)], [968, 973, 1015].map(degrees)],
  );
  assert.deepEqual(lit, [
    [true, false, true],
    [false, false, false],
  ]);
});

test("a map's own raster-dem source is reused by its id, and a wrong id is named", async () => {
  await use(source('/hill'));
  const message = await page.evaluate(
    async (dem) => {
      const message = await window.shade.setSource('nowhere').whenIdle().catch(String);
      window.map.addSource('dem', { type: 'raster-dem', encoding: 'terrarium', ...dem });
      await window.shade.setSource('dem').whenIdle();
      return message;
    },
    source(`${rig.server.url}/hill`),
  );
  assert.match(message, /no raster-dem source with the id "nowhere"/);
  assert.equal(await page.evaluate(() => window.shade.terrain.info.name), 'dem');
  assert.equal(shareDiffering(await screenshot(page), healthy), 0);
});

test('after 400 random moves against an ailing server, the healed picture is that of a fresh load', async () => {
  assert.deepEqual(await stress(await rig.open(), { rounds: 1, moves: 400 }), { problems: [], differing: 0 });
});
