/** The app's first promises: shadows follow the slider at no cost but drawing, and nothing fails without a word. */

import assert from 'node:assert/strict';
import {
  assertConeShadow,
  button,
  checkOfflineServer,
  clockOf,
  CONE,
  instantOf,
  mapPicture,
  settled,
  shadeCentre,
  SHIPPED,
  useApp,
} from './support/app.mjs';
import { cone, tileIn } from './support/cone.mjs';
import { folder, reply, repo, shareDiffering } from './support/index.mjs';
import { test } from './support/in-chromium.mjs';

const app = useApp();

function countGlCalls() {
  window.calls = {};
  const names = [
    'getUniformLocation',
    'texImage2D',
    'texSubImage2D',
    'texImage3D',
    'texSubImage3D',
    'drawArrays',
    'drawElements',
  ];
  for (const name of names) {
    const original = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...parameters) {
      // A texImage call without pixels only makes room for a render target.
      if (parameters.at(-1) !== null) window.calls[name] = (window.calls[name] ?? 0) + 1;
      return original.apply(this, parameters);
    };
  }
}

test('dragging the slider swings the shadow from west to east, with no lookup, upload or request', async () => {
  const page = await app.open(`${CONE.view}&t=2026-09-23T07:00`, { config: SHIPPED, before: countGlCalls });
  const morning = shadeCentre(await mapPicture(page, 'app/morning'));
  const [requests, toServices] = [app.server.requests.length, app.services.requests.length];
  await page.evaluate(() => (window.calls = {}));

  const { x, y, width, height } = await page.getByRole('slider', { name: 'Time of day' }).boundingBox();
  await page.mouse.move(x + (width * 7) / 24, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + (width * 16.75) / 24, y + height / 2, { steps: 30 });
  await page.mouse.up();
  await settled(page);

  const { drawArrays, drawElements, ...others } = await page.evaluate(() => window.calls);
  assert.ok(drawArrays > 0 || drawElements > 0);
  assert.deepEqual(others, {});
  assert.deepEqual(
    app.server.requests.slice(requests).filter((path) => !path.endsWith('icon.svg')),
    [],
  );
  assert.deepEqual(app.services.requests.slice(toServices), []);
  assert.match(await clockOf(page), /^16:4\d/);
  const evening = shadeCentre(await mapPicture(page, 'app/evening'));
  assertConeShadow(morning);
  assertConeShadow(evening, 1);
  assert.deepEqual(page.problems, []);
});

test('play moves the shadows, and a paused map draws no frames', async () => {
  const page = await app.open('t=2026-09-23T08:00', { before: countGlCalls });
  const before = await mapPicture(page);
  await button(page, 'Play').click();
  // The page pauses itself in the same frame. Play goes round the day, so a later click could land on any time.
  await page.waitForFunction(() => {
    const isLater = window.shadecast.shade.date > new Date('2026-09-23T14:00Z');
    if (isLater) document.querySelector('[aria-label=Pause]').click();
    return isLater;
  });
  await settled(page);
  assert.ok(shareDiffering(before, await mapPicture(page)) > 0.95);

  const calls = await page.evaluate(async () => {
    window.calls = {};
    for (let frame = 0; frame < 45; frame++) await new Promise(requestAnimationFrame);
    return window.calls;
  });
  assert.deepEqual(calls, {});
});

test('the address follows the view and the time', async () => {
  const page = await app.open('map=12/36.3/-84.2&t=2026-09-23T13:00:00Z');
  await page.getByRole('slider', { name: 'Time of day' }).press('PageUp');
  await page.locator('.maplibregl-canvas').press('+');
  await page.waitForURL(/#map=13\/36.3\/-84.2&t=2026-09-23T14:00:00Z$/);
  assert.equal(await instantOf(page), '2026-09-23T14:00:00.000Z');
});

test('while the app still loads, the splash has its theme and the settings are asked for', async () => {
  const page = await app.open('', { colorScheme: 'dark', wait: false });
  await page.route(/start-.*\.js$/, () => {});
  await Promise.all([page.waitForRequest(/config\.json$/), page.reload({ waitUntil: 'commit' })]);
  await page.locator('[data-theme=dark] #splash').waitFor();
  assert.equal(await page.evaluate(() => window.shadecast), undefined);
});

/** The settings for a cone whose tiles wait for what `held` gives for their zoom. */
function slowCone(held) {
  app.server.mount('/slow/', async (request, response) => {
    if (request.url !== '/tiles.json') await held(tileIn(request.url)[0]);
    cone(request, response);
  });
  return { elevation: [{ id: 'slow', name: 'Slow', source: '/slow/tiles.json' }] };
}

test('the first shade and the controls come while finer tiles are still on their way', async () => {
  let release;
  const [coarse, never] = [new Promise((resolve) => (release = resolve)), new Promise(() => {})];
  const config = slowCone((zoom) => (zoom < 11 ? coarse : never));
  const page = await app.open(`${CONE.view}&t=2026-09-23T07:00`, { config, wait: false });
  await page.locator('#splash.lifted').waitFor();
  await page.waitForFunction(() => window.shadecast.shade.progress.total > 0);
  await page.evaluate(() => window.shadecast.shade.on('shaded', (progress) => (window.told ??= []).push(progress)));
  release();
  await page.waitForFunction(() => window.told);
  await page.getByRole('slider').first().waitFor();
  const [{ loaded, total }, ...later] = await page.evaluate(() => window.told);
  assert.ok(loaded > 0 && loaded < total, `${loaded} of ${total}`);
  assert.deepEqual([later.length, await page.locator('#splash').count()], [0, 0]);
});

test('the controls do not wait long for tiles that never come, and a linked pin then moves out from under them', async () => {
  const page = await app.open('pin=0/0&tz=UTC', {
    config: slowCone(() => new Promise(() => {})),
    wait: false,
  });
  await page.getByRole('slider').first().waitFor();
  assert.equal(await page.evaluate(() => window.shadecast.shade.progress.loaded), 0);
  await page.waitForFunction(() => window.shadecast.map.getCenter().lat < -0.001);
  assert.deepEqual(page.problems, []);
});

test('without WebGL2 the page says so', async () => {
  const before = () => void (HTMLCanvasElement.prototype.getContext = () => null);
  const page = await app.open('', { before, wait: false });
  assert.match(await page.getByRole('alert').innerText(), /needs WebGL2/);
});

test('a source that cannot be used is named with its cause, and the sample stands in', async () => {
  app.server.mount('/page/', reply('text/html', '<html>Sign in</html>'));
  app.server.mount('/down/', (request) => request.destroy());
  const template = (path) => ({ tiles: [`${app.server.url}/${path}/{z}/{x}/{y}.png`], tileSize: 256 });
  for (const [source, cause] of [
    ['/nowhere/tiles.json', /nothing at that address/],
    ['/page/tiles.json', /not TileJSON/],
    [template('down'), /cannot be reached/],
    [template('page'), /tile .* failed/],
  ]) {
    const config = { elevation: [{ id: 'world', name: 'World', source }] };
    const page = await app.open('t=2026-09-23T12:30Z', { config, wait: false, viewport: { width: 400, height: 500 } });
    assert.match(
      await page
        .getByRole('alert')
        .filter({ hasText: /“World” is not available.*sample, the Cumberland Mountains/ })
        .textContent(),
      cause,
    );
    await page.getByText('U.S. Geological Survey').waitFor();
    await page.waitForURL(/map=11.6\/36.3029\/-84.2458/);
  }
});

test('when the sample stands in on a European morning, it opens by its own daylight', async () => {
  app.server.mount('/gone/', (_request, response) => response.destroy());
  const source = { tiles: [`${app.server.url}/gone/{z}/{x}/{y}.png`], tileSize: 256 };
  const before = `{ const now = Date.now, shift = Date.parse('2026-12-26T09:00Z') - now(); Date.now = () => now() + shift; }`;
  const page = await app.open('', {
    config: { elevation: [{ id: 'world', name: 'World', source }] },
    before,
    wait: false,
  });
  await page.getByText('U.S. Geological Survey').waitFor();
  await page.waitForURL(/-84.2458&t=2026-12-26T21:13/);
  await settled(page);
  await mapPicture(page, 'app/stand-in');
});

test('tiles that fail are reported, and trying again brings the whole picture', async () => {
  const sample = folder(repo('tiles-cache/sample'));
  let healthy = false;
  app.server.mount('/patchy/', (request, ...rest) =>
    (healthy || !request.url.startsWith('/12/') ? sample : reply('text/plain', '', 400))(request, ...rest),
  );
  const link = 'map=12/36.3/-84.25&t=2026-09-23T12:30Z';
  const page = await app.open(link, { config: { elevation: [{ id: 'a', name: 'A', source: '/patchy/tiles.json' }] } });
  assert.match(await page.getByRole('alert').textContent(), /shadows may be missing.*400/s);
  healthy = true;
  await button(page, 'Try again').click();
  await page.waitForFunction(() => window.shadecast.shade.progress.failed === 0);
  await settled(page);
  assert.equal(await page.getByRole('alert').count(), 0);
  const healed = await mapPicture(page);
  assert.equal(shareDiffering(healed, await mapPicture(await app.open(link))), 0);
});

test('beyond the data the app says so and leads back', async () => {
  const page = await app.open('map=11/47/11&t=2026-09-23T12:30Z');
  assert.match(await page.getByRole('alert').innerText(), /no data here/);
  await button(page, 'Go to the data').click();
  await page.waitForURL(/map=11.6\/36.3029\/-84.2458/);
  assert.equal(await page.getByRole('alert').count(), 0);
});

const program = process.env.SHADECAST_BIN;
test(
  '`shadecast serve --offline` says that the world is out of reach and shades the sample',
  { skip: !program && 'needs SHADECAST_BIN' },
  () => checkOfflineServer(app.browser, program),
);
