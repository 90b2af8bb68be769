import assert from 'node:assert/strict';
import {
  button,
  clockOf,
  finger,
  instantOf,
  middleOf,
  PHONE,
  PLAIN,
  settled,
  SHIPPED,
  useApp,
} from './support/app.mjs';
import { test } from './support/in-chromium.mjs';

const app = useApp();
const SMALL = { viewport: { width: 400, height: 700 } };
const dayRuler = (page) => page.getByRole('slider', { name: 'Time of day' });
/** The clock needs no shade. */
const open = (fragment, options) => app.open(fragment, { ...SMALL, config: SHIPPED, wait: false, ...options });

test('the clock is that of the place, in any browser zone and language', async () => {
  for (const locale of ['de-DE', 'ja-JP', 'ar-EG']) {
    const page = await open('map=9/-43.6/170.14&t=2026-08-22T23:36Z', {
      locale,
      timezoneId: 'America/Los_Angeles',
    });
    assert.equal(await clockOf(page), '11:36 23 Aug 2026 UTC+12');
    await dayRuler(page).press('ArrowRight');
    await page.waitForURL(/t=2026-08-22T23:37:00Z/);
    await page.close();
  }
});

test('days on which the clocks change have 23 and 25 hours, and the sun never jumps', async () => {
  const page = await open('map=9/0/0');
  await dayRuler(page).waitFor();
  for (const [date, hours, before, after] of [
    ['2026-03-29', 23, '01:59', '03:00'],
    ['2026-10-25', 25, '02:59', '02:00'],
  ]) {
    await app.go(page, `map=9/47.37/8.54&t=${date}T00:59Z`);
    assert.equal(await dayRuler(page).getAttribute('max'), String(hours * 60 - 1));
    assert.equal(await dayRuler(page).getAttribute('aria-valuetext'), before);
    await dayRuler(page).press('ArrowRight');
    assert.equal(await dayRuler(page).getAttribute('aria-valuetext'), after);
    assert.equal(await instantOf(page), `${date}T01:00:00.000Z`);
  }
});

test('the first and last minutes of the ruler are on the same local day', async () => {
  const page = await open('map=9/0/0');
  await dayRuler(page).waitFor();
  for (const [place, offset] of [
    ['1.87/-157.4', 'UTC+14'],
    ['27.7/85.32', 'UTC+5:45'],
  ]) {
    await app.go(page, `map=9/${place}&t=2026-06-21T12:00`);
    await dayRuler(page).fill('1');
    assert.equal(await clockOf(page), `00:01 21 Jun 2026 ${offset}`);
    await dayRuler(page).press('End');
    assert.equal(await clockOf(page), `23:59 21 Jun 2026 ${offset}`);
  }
});

test('at 79 degrees north June has 24 hours of sun and December none, which is not a lack of data', async () => {
  const page = await open('map=8/79.1/12&t=2026-06-21T12:00', { config: PLAIN, viewport: { width: 320, height: 560 } });
  await settled(page);
  await page.locator('.maplibregl-canvas').press('Enter');
  await page.getByText('24 h 00 min of sun on 21 Jun').waitFor();
  await page.getByRole('button', { name: 'Sheet: half' }).click();
  await page.getByRole('slider', { name: 'Day of the year' }).fill('355');
  await page.getByText('0 h 00 min of sun on 21 Dec').waitFor();
  await page.getByRole('radio', { name: 'Hours' }).check();
  await page.locator('.legend output').getByText('0 h 00 min').waitFor();
});

test('the panel jumps to the computed equinox and to sunrise, and changes the zone but not the instant', async () => {
  const page = await open('map=9/47.27/11.39&t=2026-01-10T09:30');
  await page.locator('.clock').click();
  // The almanac has the equinox at 00:05 UTC.
  await page.getByRole('button', { name: /^September equinox 23 Sep, 02:0[456]/ }).click();
  assert.equal(await clockOf(page), '09:30 23 Sep 2026 UTC+2');
  await page.getByRole('button', { name: /^Sunrise/ }).click();
  assert.match(await clockOf(page), /^07:0[123]/);
  assert.match(await page.locator('.sun-readout').innerText(), /0\.\d° below\s+89° E/);

  const instant = await instantOf(page);
  await page.getByLabel('Time zone').selectOption('Asia/Tokyo');
  assert.match(await clockOf(page), /^14:0[123] 23 Sep 2026 UTC\+9$/);
  assert.equal(await instantOf(page), instant);
  await page.getByLabel('Date', { exact: true }).fill('2030-02-01');
  await page.getByRole('textbox', { name: 'Time' }).fill('06:07');
  assert.equal(await instantOf(page), '2030-01-31T21:07:00.000Z');
});

test('keys alone move through the day and the year', async () => {
  const page = await app.open('t=2026-03-07T09:00', SMALL);
  await page.keyboard.type('..,>');
  assert.equal(await clockOf(page), '09:10 8 Mar 2026 UTC−4');
  await page.getByRole('slider', { name: 'Day of the year' }).press('Shift+ArrowLeft');
  assert.equal(await clockOf(page), '09:10 1 Mar 2026 UTC−5');
  await page.keyboard.press('Space');
  await button(page, 'Pause').waitFor();
  const before = Date.now();
  await page.keyboard.press('n');
  await button(page, 'Play').waitFor();
  const now = Date.parse(await instantOf(page));
  assert.ok(before <= now && now <= Date.now(), `${now - before} ms after the key`);
});

test('a finger gets the hour and the solstice that it taps, and single minutes by sliding up', async () => {
  const page = await open('map=9/47.27/11.39&t=2026-09-23T07:00', PHONE);
  const touch = await finger(page);
  for (const [label, beside] of [
    ['18', 0],
    ['03', 5],
    ['21', -5],
  ]) {
    const { x, y } = await middleOf(page.locator('.tick', { hasText: label }));
    await touch.tap({ x: x + beside, y });
    assert.equal(await clockOf(page), `${label}:00 23 Sep 2026 UTC+2`);
  }
  await touch.tap(await middleOf(page.locator('.season').last()));
  assert.equal(await clockOf(page), '21:00 21 Dec 2026 UTC+1');

  // A drag from the thumb is the one that the browser's own slider would take over.
  const { x, y } = await middleOf(page.locator('.day .thumb'));
  await touch('touchStart', { x, y });
  await touch('touchMove', { x, y: y - 90 });
  for (const [pixels, clock] of [
    [6, '21:01'],
    [-6, '20:59'],
    [30, '21:05'],
  ]) {
    await touch('touchMove', { x: x + pixels, y: y - 90 });
    assert.equal(await dayRuler(page).getAttribute('aria-valuetext'), clock);
  }
  await touch('touchEnd');
  assert.equal(await clockOf(page), '21:05 21 Dec 2026 UTC+1');
});

test('a typed date or time is taken as it is shown, or else refused with the reason', async () => {
  const page = await open('map=9/47.27/11.39&t=2026-03-29T09:00', { locale: 'en-US' });
  await page.locator('.clock').click();
  const [date, time] = [page.getByLabel('Date', { exact: true }), page.getByRole('textbox', { name: 'Time' })];
  const problem = page.getByRole('region', { name: 'Date and time' }).getByRole('alert');
  const type = (field, keys) =>
    field
      .blur()
      .then(() => field.click({ position: { x: 16, y: 20 } }))
      .then(() => page.keyboard.type(keys));
  await type(time, '0230');
  assert.match(await problem.innerText(), /skip 02:30/);
  await page.keyboard.type('P');
  assert.equal(await clockOf(page), '14:30 29 Mar 2026 UTC+2');

  for (const [keys, message] of [
    ['0230', /no such date/],
    ['01011850', /year from 1900 to 2100/],
  ]) {
    await type(date, keys);
    assert.match(await problem.innerText(), message);
    assert.equal(await clockOf(page), '14:30 29 Mar 2026 UTC+2');
  }
  await type(date, '01011900');
  await time.fill('00:10');
  assert.equal(await clockOf(page), '00:10 1 Jan 1900 UTC+1');
  assert.equal(await problem.count(), 0);
  await date.fill('2026-01-01');
  await page.getByRole('button', { name: 'June solstice 21 Jun, 10:24' }).waitFor();
});

test('play can be paused while hours are shown', async () => {
  const page = await open('map=9/47.27/11.39&t=2026-09-23T08:00');
  await button(page, 'Play').click();
  await page.getByRole('radio', { name: 'Hours' }).check();
  await button(page, 'Pause').click();
  await page.getByRole('radio', { name: 'Shade' }).check();
  await button(page, 'Play').waitFor();
});

test('slow frames lower the resolution while time moves, and rest restores it', async () => {
  const page = await app.open('t=2026-09-23T08:00', { viewport: { width: 360, height: 500 }, deviceScaleFactor: 2 });
  const ratio = () => page.evaluate(() => window.shadecast.shade.maxPixelRatio);
  await page.evaluate(
    () =>
      window.shadecast.map.on('render', () => {
        for (const end = performance.now() + 60; performance.now() < end;);
      }) && null,
  );
  await button(page, 'Play').click();
  await page.waitForFunction(() => window.shadecast.shade.maxPixelRatio === 0.5);
  await button(page, 'Pause').click();
  await settled(page);
  assert.equal(await ratio(), 1.5);
  await button(page, 'Map').click();
  await page.getByRole('switch', { name: /High quality/ }).check();
  assert.ok((await ratio()) >= 2);
});
