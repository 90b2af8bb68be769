/** Films are judged by what ffmpeg finds in them. */

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import {
  button,
  CONE,
  download,
  finger,
  instantOf,
  mapPicture,
  middleOf,
  PHONE,
  settled,
  TYROL,
  SHIPPED,
  useApp,
} from './support/app.mjs';
import { assertWithin } from './support/limits.mjs';
import { decode, HEIGHT, probe, run, setUp, take, WIDTH } from './support/films.mjs';
import {
  decodePng,
  folder,
  needsShared,
  output,
  pixel,
  reply,
  repo,
  launchAsWithGpu,
  screenshot,
  shareDiffering,
  shared,
} from './support/index.mjs';
import { needing } from './support/needs.mjs';

const { test } = needing('Chromium', 'FFmpeg');

// Frames reach the encoder by the way that they take on a GPU.
const app = useApp(undefined, launchAsWithGpu);

/** How much more of the ground is shaded just west of the summits than just east of them, from -1 to 1. */
function westwardShade({ data }, summits) {
  const shaded = (x, y) => Number(data[4 * (y * WIDTH + x) + 2] - data[4 * (y * WIDTH + x)] > 128);
  return summits.reduce((sum, [x, y]) => sum + shaded(x - 8, y) - shaded(x + 8, y), 0) / summits.length;
}

test(
  'the September equinox: 240 whole frames from a slow device with slow tiles, shadows swinging west to east',
  needsShared,
  async () => {
    const tyrol = folder(shared('terrain/tyrol'));
    app.server.mount('/slow/', (...request) => setTimeout(() => tyrol(...request), 400));
    const config = { elevation: [{ ...TYROL.elevation[0], source: '/slow/tiles.json' }] };
    const page = await app.open('map=10/47.14/11.5&t=2026-06-01T12:00&color=0000ff&opacity=1', {
      config,
      viewport: { width: WIDTH, height: 540 },
    });
    await setUp(page, { subject: 'September equinox', seconds: 8, fps: 30 });
    const session = await page.context().newCDPSession(page);
    await session.send('Emulation.setCPUThrottlingRate', { rate: 2 });
    // The recording starts while the tiles of a new view are still on their way.
    await page.evaluate(() => {
      const { map, shade } = window.shadecast;
      const setDate = shade.setDate.bind(shade);
      window.dates = [];
      shade.setDate = (date) => (window.dates.push(date), setDate(date));
      document.addEventListener('click', () => map.jumpTo({ center: [11.45, 47.36] }), { once: true, capture: true });
    });
    const film = await take(page);
    await session.send('Emulation.setCPUThrottlingRate', { rate: 1 });

    assert.match(film.name, /^shadecast-47.3600_11.4500-z10-2026-09-23T06\d\d-2026-09-23T19\d\d-640x360.mp4$/);
    assert.deepEqual(probe(film.path), ['h264', WIDTH, HEIGHT, 240, 8]);
    const frames = decode(film.path);
    assert.equal(
      shareDiffering(decode(film.path, { before: ['-ss', '7'] })[0], frames[210], 0),
      0,
      'a seek finds the same frame',
    );
    frames
      .slice(1)
      .forEach((frame, i) => assert.ok(shareDiffering(frame, frames[i], 64) > 0, `frame ${i + 1} repeats`));

    const peaks = readFileSync(shared('samples/points/peaks.csv'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.split(',').slice(-4, -1).map(Number));
    const { dates, points } = await page.evaluate(
      (high) => ({ dates: window.dates, points: high.map(([lat, lng]) => window.shadecast.map.project([lng, lat])) }),
      peaks.filter(([, , height]) => height > 2300),
    );
    const summits = points
      .map(({ x, y }) => [Math.round(x), Math.round(y) - 90])
      .filter(([x, y]) => x > 10 && x < WIDTH - 10 && y > 70 && y < HEIGHT - 20);
    const swing = [30, 210].map((index) => westwardShade(frames[index], summits));
    assert.ok(summits.length > 100 && swing[0] > 0.39 && swing[1] < -0.41, `${swing} around ${summits.length} summits`);

    for (const index of [8, 120]) {
      await page.evaluate(
        (date) => (location.hash = `map=10/47.36/11.45&color=0000ff&opacity=1&t=${date.toISOString()}`),
        dates[index],
      );
      await page.waitForFunction((date) => +window.shadecast.shade.date === +date, dates[index]);
      // H.264 keeps one colour for four pixels, which alone changes every edge between blue shade and an orange sun.
      const [still] = decode((await take(page, 'PNG still')).path, { after: ['-vf', 'format=yuv420p'] });
      // H.264's other losses, which are small steps along the shade's edges, pass 64 in about one pixel of 5,000.
      const [same, other] = [index, index + 20].map((each) => shareDiffering(still, frames[each], 64));
      assertWithin(same, 0.0005, `share of frame ${index} that differs from its still`);
      assert.ok(other > 0.03, `a frame an hour later differs in only ${other} of the pixels`);
    }
    run(
      'ffmpeg',
      '-y',
      '-i',
      film.path,
      '-vf',
      'select=not(mod(n\\,27)),tile=3x3',
      '-frames:v',
      '1',
      output('app/equinox.png'),
    );
  },
);

test('cancelling puts the map back as it was, and the next recordings work', async () => {
  const page = await app.open('t=2026-09-23T08:30');
  const [before, instant] = [await mapPicture(page), await instantOf(page)];
  await setUp(page, { seconds: 120, fps: 60 });
  await button(page, 'Record film').click();
  await page.getByText(/Frame \d+ of 7200/).waitFor();
  await button(page, 'Cancel').click();
  await button(page, 'Close').click();
  await settled(page);
  assert.equal(await instantOf(page), instant);
  assert.equal(shareDiffering(before, await mapPicture(page), 0), 0);

  await setUp(page, { subject: 'This clock time through the year', format: 'WebM' });
  assert.deepEqual(probe((await take(page)).path), ['vp9', WIDTH, HEIGHT, 10, 1]);
  await page.getByLabel('Format').selectOption('gif');
  await page.getByLabel('Frame rate').selectOption('15');
  await page.getByLabel('Film of').selectOption('custom');
  await page.getByLabel('Start').fill('2026-09-23T08:00');
  await page.getByLabel('End', { exact: true }).fill('2026-09-23T07:00');
  assert.match(await page.getByRole('alert').innerText(), /end must come after/);
  await page.getByLabel('End', { exact: true }).fill('2026-09-23T08:30');
  const gif = await take(page);
  assert.deepEqual(probe(gif.path), ['gif', WIDTH, HEIGHT, 15, 1]);
  const last = decodePng((await take(page, 'PNG still')).bytes);
  // A GIF has few colours, so nearly every pixel is a few steps off.
  assertWithin(shareDiffering(decode(gif.path).at(-1), last, 12), 0.002, 'share of the GIF that differs from a still');
  assert.deepEqual(page.problems, []);
});

/** Runs in the page, and keeps what is written into pictures. */
function noteCaptions() {
  const { fillText } = CanvasRenderingContext2D.prototype;
  window.written = [];
  CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
    window.written.push(text);
    fillText.call(this, text, ...rest);
  };
}

test('a still of hours has its period and its legend, and a cancelled film returns to hours', async () => {
  const page = await app.open(`${CONE.view}&t=2026-09-23T07:00&mode=hours`, {
    config: CONE.config,
    before: noteCaptions,
  });
  await setUp(page, { seconds: 120 });
  const { name, bytes } = await take(page, 'PNG still');
  writeFileSync(output('app/hours-still.png'), bytes);
  assert.equal(name, 'shadecast-0.0000_0.0000-z10-hours-2026-09-23-640x360.png');
  const top = await page.locator('.ramp-labels span').last().innerText();
  const written = await page.evaluate(() => window.written);
  assert.deepEqual(written, ['Direct sun', '23 Sep 2026', '0 h', `${parseInt(top) / 2} h`, top, 'A cone']);
  await button(page, 'Record film').click();
  await button(page, 'Cancel').click();
  await page.getByRole('radio', { name: 'Hours', checked: true }).waitFor();
});

test('on an upright phone a wide frame is in the open and holds the pin, and a double tap records', async () => {
  const page = await app.open('pin=0/0.03&t=2026-09-23T07:00', { ...PHONE, config: SHIPPED });
  await page.locator('.skyline').waitFor();
  await button(page, 'Record').tap();
  await page.getByLabel('Format').selectOption('gif');
  const sizes = await page.getByLabel('Size').locator('option').allInnerTexts();
  assert.deepEqual(sizes, ['640 × 360', '720p', 'Square, 1080', 'Upright, 720p']);
  assert.equal(await page.getByLabel('Size').inputValue(), '720x1280');
  for (const size of ['720x1280', '640x360']) {
    await page.getByLabel('Size').selectOption(size);
    await page.waitForFunction(() => {
      const [frame, panel, search] = ['.viewfinder', '.panel', '.search'].map((name) =>
        document.querySelector(name).getBoundingClientRect(),
      );
      return frame.height > 200 && frame.top >= search.bottom && frame.bottom <= panel.top;
    });
    await settled(page);
    await screenshot(page, `app/phone-frame-${size}`);
  }
  await page.getByLabel('Length').fill('1');
  await page.getByLabel('Frame rate').selectOption('10');
  const [touch, at] = [await finger(page), await middleOf(button(page, 'Record film'))];
  await touch.tap(at, 2);
  const film = await download(page, page.getByRole('link', { name: 'Download' }));
  const [red, , blue] = pixel(decode(film.path)[5], WIDTH / 2, HEIGHT / 2);
  assert.ok(red < 55 && blue > 225, 'the pin is in the middle');
});

test('a 4K still has the pin, the clock and the credit in it', async () => {
  const page = await app.open(`${CONE.view}&t=2026-09-23T07:00&pin=0/0`, { config: CONE.config, before: noteCaptions });
  await button(page, 'Record').click();
  await page.getByLabel('Size').selectOption({ label: '4K' });
  const still = decodePng((await take(page, 'PNG still')).bytes);
  assert.deepEqual([still.width, still.height, pixel(still, 1920, 1080)], [3840, 2160, [0x2f, 0x5b, 0xea, 255]]);
  assert.deepEqual(await page.evaluate(() => window.written), ['07:00', '23 September 2026 · UTC', 'A cone']);
});

test('a missing codec gives another format, and no codec a message', async () => {
  const before = () => {
    const supported = VideoEncoder.isConfigSupported;
    VideoEncoder.isConfigSupported = async (config) =>
      config.codec.startsWith('avc') || config.width > 640 ? { supported: false } : supported(config);
  };
  const page = await app.open('', { before });
  await setUp(page, {});
  const film = await take(page);
  assert.match(film.summary, /cannot encode MP4.*film is WEBM/);
  assert.deepEqual([film.name.split('.').at(-1), probe(film.path)[0]], ['webm', 'vp9']);
  await page.getByLabel('Size').selectOption({ label: '720p' });
  await button(page, 'Record film').click();
  assert.match(await page.getByRole('alert').innerText(), /cannot encode video at 1280 × 720.*GIF/);
});

test('tiles that fail stop a recording rather than spoil it', async () => {
  app.server.mount('/holes/', repo('tiles-cache/sample'));
  app.server.mount('/holes/12/', reply('text/plain', '', 400));
  const page = await app.open('', {
    config: { elevation: [{ id: 'a', name: 'A', source: '/holes/tiles.json' }] },
    viewport: { width: 800, height: 700 },
  });
  await setUp(page, {});
  await button(page, 'Record film').click();
  assert.match(
    await page.getByRole('region', { name: 'Record' }).getByRole('alert').innerText(),
    /tiles failed to load/,
  );
});
