/** A photographer 6.7 km east of a cone: the panorama, when and where the sun stands on it, and its summit. */

import assert from 'node:assert/strict';
import { button, clockOf, CONE, download, finger, instantOf, openFiles, PHONE, useApp } from './support/app.mjs';
import { decodePng, output, pixel } from './support/index.mjs';
import { test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

const app = useApp();

const EVENING = 'tz=UTC&pin=0/0.06&t=2026-09-23T16:30Z';
const DESK = { config: CONE.config, viewport: { width: 900, height: 640 } };
const reading = (page) => page.getByRole('dialog').getByRole('status');

/** The middle of the sun's disc in the panorama, once it is drawn. */
async function sunIn(page) {
  const found = await page.waitForFunction(() => {
    const canvas = document.querySelector('.panorama canvas');
    if (!canvas) return null;
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', { willReadFrequently: true });
    copy.drawImage(canvas, 0, 0);
    const { data, width } = copy.getImageData(0, 0, canvas.width, canvas.height);
    let [x, y, count] = [0, 0, 0];
    for (let i = 0; i < data.length / 4; i++) {
      if (data[4 * i] !== 255 || data[4 * i + 1] !== 253 || data[4 * i + 2] !== 240) continue;
      [x, y, count] = [x + (i % width), y + Math.floor(i / width), count + 1];
    }
    const scale = canvas.clientWidth / width / count;
    return count > 50 && { x: x * scale, y: y * scale };
  });
  return found.jsonValue();
}

test('by mouse: names in sight, the sun dragged, a picture saved, and a ridge found on the map', async () => {
  const page = await app.open(EVENING, DESK);
  await button(page, 'Data').click();
  await openFiles(page, { 'peaks.csv': 'name,lon,lat\n<b>Top</b>,0,0\nBehind,-0.03,0\n' });
  await page.getByText('2 in all').waitFor();
  await app.go(page, 'tz=UTC&pin=0/0.0601&t=2026-09-23T16:30Z');
  await button(page, 'Panorama').click();
  const names = page.getByRole('list', { name: 'In sight' }).getByRole('listitem');
  await names.first().waitFor({ state: 'attached' });
  assert.deepEqual(await names.allTextContents(), ['<b>Top</b>, 6.7 km toward 270°']);

  const sun = await sunIn(page);
  await page.mouse.move(sun.x, sun.y);
  await page.mouse.down();
  await page.mouse.move(sun.x + 15, sun.y + 50, { steps: 2 });
  await page.mouse.up();
  assert.match(await instantOf(page), /T16:4[2-8]/);
  await page.screenshot({ path: output('light/panorama.png') });

  const { name, bytes } = await download(page, button(page, 'Save picture'));
  assert.match(name, /^shadecast-panorama-2026-09-23T164\d.png$/);
  const [ridge, sky] = [sun.x, 60].map((x) => pixel(decodePng(bytes), x, sun.y + 170));
  assert.ok(sky[1] > ridge[1] + 50, `the cone is ${ridge} and the sky ${sky}`);

  await page.mouse.click(sun.x, sun.y + 170);
  assert.match(await reading(page).innerText(), /^6\.[67] km W, 12\.\d° high$/);
  await button(page, 'Find on the map').click();
  await page.waitForURL(/target=-?0(\.000\d*)?\/-?0(\.000\d*)?(&|$)/);
  await page.getByRole('list', { name: 'Alignments' }).waitFor();
  assert.deepEqual(page.problems, []);
});

test('by keyboard: a ridge is chosen, the view turns, the time moves, and Escape leads back', async () => {
  const page = await app.open(EVENING, DESK);
  await button(page, 'Panorama').press('Enter');
  await sunIn(page);
  await page.keyboard.press('ArrowUp');
  assert.match(await reading(page).innerText(), /^6\.[67] km W/);
  for (let step = 0; step < 14; step++) await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowUp');
  assert.match(await reading(page).innerText(), /NW, -?0\.\d° high$/);
  await page.keyboard.press('.');
  assert.match(await instantOf(page), /T16:40/);
  await page.keyboard.press('Escape');
  await page.getByRole('region', { name: 'Place' }).waitFor();
  assert.equal(await page.getByRole('dialog').count(), 0);
});

test('by touch: the sun is dragged, a ridge is tapped, and two fingers magnify about themselves', async () => {
  const page = await app.open(EVENING, { config: CONE.config, ...PHONE });
  await button(page, 'Panorama').tap();
  const [sun, touch] = [await sunIn(page), await finger(page)];
  await touch.tap({ x: sun.x, y: sun.y + 90 });
  await page.getByText(/^6\.[67] km W/).waitFor();
  await touch('touchStart', { x: sun.x + 10, y: sun.y + 10 });
  await touch('touchMove', { x: sun.x, y: sun.y - 53 });
  await touch('touchEnd');
  assert.match(await instantOf(page), /T(15:58|16:0[02])/);
  await page.screenshot({ path: output('light/panorama-phone.png') });

  const fingers = (apart) => [-apart, apart].map((x, id) => ({ id, x: 195 + x, y: 400 }));
  await touch('touchStart', ...fingers(60));
  await touch('touchMove', ...fingers(90));
  await touch('touchEnd');
  const [before, after] = [sun.y - 53 - 400, (await sunIn(page)).y - 400];
  assertWithin(after / before - 1.5, 0.05, 'magnification');
});

test('When? lists the equinoxes, Where? draws the line, and both say why nothing aligns', async () => {
  const page = await app.open('tz=UTC&pin=0/0.06&t=2026-08-01T12:00Z', DESK);
  await button(page, 'When? Where?').click();
  await button(page, 'Choose target').click();
  const top = await page.evaluate(({ map } = window.shadecast) =>
    map.jumpTo({ center: [0.02, 0], zoom: 11 }).project([0.0005, 0]),
  );
  await page.mouse.click(top.x, top.y);
  const rows = page.getByRole('list', { name: 'Alignments' }).getByRole('button');
  await rows.first().waitFor();
  const texts = await rows.allInnerTexts();
  assert.ok(texts.length > 8 && texts.every((text) => /(Sep 2026, 17:0|Mar 2027, 17:1)\d/.test(text)), texts.join());
  await rows.filter({ hasText: '23 Sep' }).click();
  assert.match(await clockOf(page), /^17:0[34].*23 Sep/);

  await page.getByText('Where?', { exact: true }).click();
  await page.locator('.align-time').first().waitFor();
  await page.screenshot({ path: output('light/where.png') });
  const { name, bytes } = await download(page, button(page, 'GPX'));
  assert.equal(name, 'shadecast-sun-where-2026-09-23.gpx');
  const lon = /<trkpt lat="[-\d.]+" lon="([-\d.]+)"><ele>0.0<\/ele><time>2026-09-23T17:04:00Z/.exec(bytes)[1];
  assertWithin(lon - 0.06, 0.001, 'degrees of longitude');

  await page.getByText('When?', { exact: true }).click();
  await app.go(page, 'map=11/0/0&tz=UTC&pin=0/0.06&target=0/-0.05&t=2026-08-01T12:00Z');
  await page.getByText('The target is hidden by ground').waitFor();
  assert.deepEqual(page.problems, []);
});
