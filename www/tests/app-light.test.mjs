/** The natural look, the moon and films that move, over one cone at 0 N, 0 E on the September equinox. */

import assert from 'node:assert/strict';
import { button, CONE, mapPicture, settled, shadeCentre, useApp } from './support/app.mjs';
import { decode, HEIGHT, setUp, take, WIDTH } from './support/films.mjs';
import { decodePng, json, pixel, shareDiffering } from './support/index.mjs';
import { test } from './support/in-chromium.mjs';
import { needs } from './support/needs.mjs';
import { assertWithin } from './support/limits.mjs';

const app = useApp();

const WHITE = {
  version: 8,
  sources: {},
  layers: [{ id: 'w', type: 'background', paint: { 'background-color': '#fff' } }],
};
/** At 19:10 on 26 September, by Skyfield from JPL's DE421. */
const MOON = { altitude: 18.826, azimuth: 84.976 };
const brightness = ([red, green, blue]) => (red + green + blue) / 3;
const warmth = ([red, , blue]) => red - blue;
const pixelsOf = (picture) =>
  Array.from({ length: picture.width * picture.height }, (_, index) => {
    const [x, y] = [index % picture.width, Math.floor(index / picture.width)];
    return { x, y, color: pixel(picture, x, y) };
  });

test('over a basemap slopes have form, a low sun is warm, and shade lies where plain shade does', async () => {
  app.server.mount('/white', json(WHITE));
  const config = { ...CONE.config, basemaps: [{ id: 'white', name: 'White', style: '/white' }] };
  const page = await app.open('map=11/0/0&tz=UTC&t=2026-09-23T07:00Z', {
    config,
    viewport: { width: 400, height: 300 },
  });
  await page.waitForFunction(() => window.shadecast.map.getLayer('w'));
  const picture = async (fragment, name) => {
    await app.go(page, `map=11/0/0&tz=UTC&${fragment}`);
    await settled(page);
    return mapPicture(page, name);
  };
  const dawn = await picture('t=2026-09-23T07:00Z', 'light/form');
  const [facing, grazed, level] = [
    [222, 150],
    [200, 172],
    [350, 150],
  ].map((at) => pixel(dawn, ...at));
  assert.ok(brightness(facing) > brightness(level) + 10 && brightness(level) > brightness(grazed) + 10);
  const [northWest, southWest] = [132, 168].map((y) => pixel(dawn, 184, y));
  assert.ok(brightness(northWest) > brightness(southWest) + 6, 'shade keeps its relief');

  const plain = await picture('t=2026-09-23T07:00Z&plain=1');
  assert.deepEqual(pixel(plain, 222, 150), pixel(plain, 350, 150));
  const among = (color) =>
    pixelsOf(plain)
      .filter((each) => each.color.join() === color.join())
      .map(({ x, y }) => brightness(pixel(dawn, x, y)));
  const [shade, sun] = [among(pixel(plain, 140, 150)), among([255, 255, 255, 255])];
  const [lightestShade, darkestSun] = [shade.reduce((a, b) => Math.max(a, b)), sun.reduce((a, b) => Math.min(a, b))];
  assert.ok(shade.length > 3000 && darkestSun > lightestShade + 20, `${lightestShade} in shade, ${darkestSun} in sun`);

  const golden = warmth(pixel(await picture('t=2026-09-23T06:15Z'), 350, 150));
  const noon = warmth(pixel(await picture('t=2026-09-23T12:00Z'), 350, 150));
  assert.ok(golden > noon + 20 && warmth(level) > noon, `${golden} at 6°, ${warmth(level)} at 17°, ${noon} at noon`);
  assert.deepEqual(page.problems, []);
});

test("the moon's shadow falls away from the moon, and its button is kept in the link", async () => {
  const page = await app.open(`${CONE.view}&t=2026-09-26T19:10Z`, { config: CONE.config });
  assert.equal(shadeCentre(await mapPicture(page)).count, 480 * 480);
  await button(page, 'Moon').click();
  await page.waitForURL(/body=moon/);
  await settled(page);
  const [altitude, azimuth] = (await page.locator('.sun-readout').innerText()).match(/[\d.]+/g).map(Number);
  assertWithin(altitude - MOON.altitude, 0.03, 'degrees of the moon’s altitude');
  assertWithin(azimuth - MOON.azimuth, 0.03, 'degrees of the moon’s azimuth');
  const { x, y, count } = shadeCentre(await mapPicture(page, 'light/moon'));
  assert.ok(count < 1200, `${count} shaded pixels`);
  assertWithin((Math.atan2(-x, y) * 180) / Math.PI - MOON.azimuth, 1.6, 'degrees of the shadow’s direction');
});

test("from the ground the sun's disc stands at its altitude, and sets behind the ridge", async () => {
  const view = 'map=11/0/0.06/270/60&terrain=1&tz=UTC&pin=0/0.06';
  const page = await app.open(`${view}&t=2026-09-23T16:45Z`, {
    config: CONE.config,
    viewport: { width: WIDTH, height: HEIGHT },
  });
  await setUp(page, {});
  await page.getByLabel('Camera').selectOption('ground');
  const disc = async () => {
    const all = pixelsOf(decodePng((await take(page, 'PNG still')).bytes));
    const white = all.filter(
      ({ x, y, color }) => Math.abs(x - WIDTH / 2) < 100 && y < 300 && color[2] > 232 && color[0] > 250,
    );
    const mean = (axis) => white.reduce((sum, at) => sum + at[axis] + 0.5, 0) / white.length;
    return { x: mean('x'), y: mean('y'), count: white.length };
  };
  // The lens spans 55 degrees, looks 2 degrees down, and has that direction three quarters of the way down.
  const tangent = (degrees) => Math.tan((degrees * Math.PI) / 180);
  const expected = 0.75 * HEIGHT - ((HEIGHT / 2) * tangent(16.87 + 2)) / tangent(27.5);
  const { x, y, count } = await disc();
  assertWithin(Math.hypot(x - WIDTH / 2, y - expected), 2, `pixels from its place to a disc of ${count}`);
  await page.getByRole('slider', { name: 'Time of day' }).fill(String(17 * 60 + 20));
  assert.equal((await disc()).count, 0);
  assert.deepEqual(
    await page.evaluate(({ map } = window.shadecast) => [map.getPitch(), map.getZoom()].map(Math.round)),
    [60, 11],
  );
});

test(
  'an orbit turns the view frame by frame, and a flight ends on the view in which it was asked for',
  needs('FFmpeg'),
  async () => {
    const page = await app.open(`${CONE.view}&t=2026-09-23T07:00Z`, {
      config: CONE.config,
      viewport: { width: WIDTH, height: HEIGHT },
    });
    await setUp(page, { subject: 'Custom period' });
    await page.getByLabel('Start', { exact: true }).fill('2026-09-23T07:00');
    await page.getByLabel('End', { exact: true }).fill('2026-09-23T07:01');
    await page.getByLabel('Camera').selectOption('orbit');
    const orbit = decode((await take(page)).path).map((frame) => shadeCentre(frame, 150));
    // The shadow points west, and the top of the picture turns from north-west to north-east.
    orbit.forEach(({ x, y }, frame) => {
      const turned = (Math.atan2(y, -x) * 180) / Math.PI;
      assertWithin(turned - (10 * frame - 45), 2.2, `degrees in frame ${frame}`);
    });
    assert.equal(orbit.length, 10);

    await page.getByLabel('Camera').selectOption('flight');
    await page.getByText('press Start here').waitFor();
    await button(page, 'Start here').click();
    await page.evaluate(() => void window.shadecast.map.jumpTo({ center: [0.08, 0] }));
    const flight = decode((await take(page)).path);
    const eastings = flight.map((frame) => shadeCentre(frame, 150).x);
    assert.ok(
      eastings.every((x, frame) => frame === 0 || x < eastings[frame - 1]),
      eastings.join(),
    );
    assertWithin(eastings[0] - eastings[9] - (0.08 / 360) * 512 * 1024, 0.25, 'pixels flown');
    assert.ok(shareDiffering(flight[0], flight[9]) > 0.015);
  },
);
