// Windows, trees, models, proposals and studies in the app.
import assert from 'node:assert/strict';
import { button, download, finger, mapPicture, openFiles, PLAIN, settled, useApp } from './support/app.mjs';
import { pixel, screenshot } from './support/index.mjs';
import { HOUSE_OBJ, lngLatAt, STREET } from './support/town.mjs';
import { test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

const app = useApp();
const [lng, lat] = lngLatAt(0, 0);
/** The sun is due south, and 43 degrees high. */
const link = (camera) => `map=${camera.replace('@', `${lat}/${lng}`)}&tz=UTC&t=2026-09-23T11:08:24Z`;

async function openStreet(camera, options = { viewport: { width: 900, height: 700 } }) {
  const page = await app.open(link(camera), { config: PLAIN, ...options });
  await button(page, 'Data').click();
  await page.evaluate(() => void (window.moved = window.shadecast.map.once('moveend')));
  await openFiles(page, { 'street.geojson': JSON.stringify(STREET) });
  await page.evaluate(() => window.moved.then(() => {}));
  await app.go(page, link(camera));
  await page.waitForFunction(() => window.shadecast.map.getLayer('shadecast-buildings'));
  await settled(page);
  return page;
}

const pointAt = (page, east, north) =>
  page.evaluate((at) => ({ ...window.shadecast.map.project(at) }), lngLatAt(east, north));
const clickAt = async (page, ...at) => page.mouse.click(...Object.values(await pointAt(page, ...at)));
const fact = (page, name) =>
  page
    .locator('[aria-busy=false] .facts div, .stack:not([aria-busy]) .facts div')
    .filter({ hasText: name })
    .locator('dd');
const radio = (page, name) => page.getByRole('radio', { name, exact: true });
const untilInSun = (page, east, north, expected) =>
  page.waitForFunction(
    ([[lng, lat], expected]) => window.shadecast.shade.inSun({ lng, lat }) === expected,
    [lngLatAt(east, north), expected],
  );

/** A point of the house's south wall, so many metres east and about 7 m up. */
const onSouthWall = (page, east) =>
  page.evaluate(
    (foot) => {
      const { map } = window.shadecast;
      const [{ x, y }, layer] = [map.project(foot), map.getLayer('shadecast-buildings').implementation];
      const column = Array.from({ length: 100 }, (_, up) => ({ x: Math.round(x), y: Math.round(y) - up }));
      return column.find(({ x, y }) => layer.pick(x, y)?.height > 7);
    },
    lngLatAt(east, 0),
  );

async function openTownPanel(page) {
  if ((await button(page, 'Data').getAttribute('aria-expanded')) !== 'true') await button(page, 'Data').click();
  await button(page, 'Trees, models, proposal and study').click();
}

test('a click on a wall gives a window’s sun, a proposal changes it, and the study and the scene keep it all', async () => {
  const page = await openStreet('18.3/@/-40/55');
  await page.mouse.click(...Object.values(await onSouthWall(page, 0)));
  await fact(page, 'A wall facing')
    .filter({ hasText: /south \(180°\), 7(\.\d)? m above the street/ })
    .waitFor();
  await page.getByText('In shade').waitFor();
  const hidden = parseFloat(await fact(page, 'Vertical sky component').innerText());
  assertWithin(hidden - 32, 0.5, 'per cent of vertical sky component');
  await page.waitForURL(/facing=180&height=7/);
  await settled(page);
  await screenshot(page, 'town/window');
  await button(page, 'Add to the study').click();

  await button(page, 'What takes my sun?').click();
  const [tower, top] = [page.getByRole('button', { name: /^Tower/ }), await pointAt(page, 0, -25)];
  await tower.hover();
  await page.locator('.skyline .marked').waitFor();
  await settled(page);
  const [red, green] = pixel(await screenshot(page, 'town/takers'), top.x, top.y - 40);
  assert.ok(red > 1.5 * green, `${red} ${green}`);

  await openTownPanel(page);
  await button(page, 'Change one').click();
  await page.mouse.click(top.x, top.y - 40);
  await page.getByRole('group', { name: 'Tower' }).waitFor();
  await untilInSun(page, 0, -10, true);
  await radio(page, 'Before').check();
  await untilInSun(page, 0, -10, false);
  await radio(page, 'Difference').check();
  await page.getByText('New sun').waitFor();
  await settled(page);
  // Beside the line toward the sun, which runs due south from the window.
  const street = await pointAt(page, 2, -10);
  const gained = pixel(await screenshot(page, 'town/difference'), street.x, street.y);
  assert.ok(gained[1] > 2 * gained[0], `${gained}`);

  await page.getByLabel('Title').fill('The <b>tower</b> goes');
  const study = (await download(page, button(page, 'Make the study'))).bytes.toString();
  assert.ok(study.includes('The &lt;b&gt;tower') && study.includes('Window 1') && study.includes('39.6'));

  await radio(page, 'After').check();
  await button(page, 'Data').click();
  const saved = await download(page, button(page, 'Save scene'));
  const fresh = await app.open('', { config: PLAIN, viewport: { width: 900, height: 700 } });
  await button(fresh, 'Data').click();
  await openFiles(fresh, { [saved.name]: saved.bytes });
  await radio(fresh, 'Before').waitFor();
  await openTownPanel(fresh);
  assert.equal(await fresh.getByLabel('Title').inputValue(), 'The <b>tower</b> goes');
  assert.deepEqual(await fresh.locator('.layer b').allInnerTexts(), ['Tower', 'Window 1']);
  await fresh.keyboard.press('Escape');
  await settled(fresh);
  await fresh.mouse.click(...Object.values(await onSouthWall(fresh, 0)));
  await fact(fresh, 'Vertical sky component')
    .filter({ hasText: /^3\d\.\d% → 39\.6%$/ })
    .waitFor();
  assert.deepEqual(fresh.problems, []);
});

test('a model is placed and turned, a broken one changes nothing, and a drawn roof is pitched', async () => {
  const page = await app.open(link('19/@'), { config: PLAIN, viewport: { width: 900, height: 700 } });
  await button(page, 'Data').click();
  await openFiles(page, { 'house.obj': HOUSE_OBJ, 'house.mtl': 'newmtl brick' });
  await button(page, 'Place it on the map').click();
  await clickAt(page, 10, 0);
  // Its ridge of 8 m throws a shadow 8.6 m long, and once it is turned that starts from the gable.
  await untilInSun(page, 10, 7, false);
  await untilInSun(page, 10, 12, true);
  await page.getByLabel('Turn, degrees').fill('90');
  await untilInSun(page, 10, 12, false);
  await page
    .locator('input[type=file]')
    .nth(1)
    .setInputFiles({ name: 'house.obj', mimeType: '', buffer: Buffer.from('v 0 0 0\nf 1 2 3') });
  await page.getByRole('alert').filter({ hasText: 'the OBJ is damaged' }).waitFor();
  await button(page, 'Dismiss').click();
  assert.equal(await page.getByLabel('Turn, degrees').inputValue(), '90');
  await untilInSun(page, 10, 12, false);

  await button(page, 'Draw a building').click();
  for (const corner of [
    [18, -10],
    [34, -10],
    [34, -4],
    [18, -4],
    [18, -10],
  ])
    await clickAt(page, ...corner);
  await page.getByLabel('Roof').selectOption('along');
  await page.waitForURL(/drawn=building\/15:3\//);
  await button(page, 'Done').click();
  await settled(page);
  await clickAt(page, 26, -8.5);
  await fact(page, 'A roof')
    .filter({ hasText: /13\.\d m above the street, tilted 4[456]° to the south/ })
    .waitFor();
  await radio(page, 'Energy').check();
  await page.getByRole('button', { name: /^Use this roof/ }).click();
  assert.equal(await page.getByLabel('Azimuth from north').inputValue(), '180');
  await screenshot(page, 'town/roof');
  assert.deepEqual(page.problems, []);
});

test('on a phone, a finger chooses a side and a floor, plants a tree, and taps a wall', async () => {
  const page = await openStreet('18/@', { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });
  const touch = await finger(page);
  await button(page, 'Trees, models, proposal and study').tap();
  await button(page, 'Plant trees').tap();
  const shadow = await pointAt(page, 28, -15);
  const [open] = pixel(await mapPicture(page), shadow.x, shadow.y);
  await touch.tap(await pointAt(page, 28, -25));
  await button(page, 'Done').tap();
  await page.getByRole('group', { name: 'Tree 1' }).waitFor();
  await untilInSun(page, 28, -15, false);
  await settled(page);
  assert.ok(pixel(await mapPicture(page), shadow.x, shadow.y)[0] < 0.7 * open);
  await screenshot(page, 'town/phone-tree');

  await button(page, 'Close').tap();
  await touch.tap(await pointAt(page, 12, 6));
  await fact(page, 'A roof').filter({ hasText: 'A roof, 15 m above the street' }).waitFor();
  await page.getByLabel('Side').selectOption('north');
  await page.getByLabel('Floor').fill('2');
  await fact(page, 'A wall facing').filter({ hasText: 'north (0°), 7.6 m above the street' }).waitFor();
  await fact(page, 'Vertical sky component').filter({ hasText: '39.6% → 39.6%' }).waitFor();
  await screenshot(page, 'town/phone-side');

  await button(page, 'Remove pin').tap();
  await button(page, '3D').tap();
  await page.waitForURL(/\/60&.*terrain=1/);
  await settled(page);
  await touch.tap(await onSouthWall(page, -14));
  await fact(page, 'A wall facing')
    .filter({ hasText: /south \(180°\), 7(\.\d)? m/ })
    .waitFor();
  await settled(page);
  await screenshot(page, 'town/phone-wall');
  assert.deepEqual(page.problems, []);
});
