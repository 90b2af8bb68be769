/** A street of the basemap, in the app as it ships. */

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { promisify } from 'node:util';
import { button, finger, mapPicture, PHONE, settled, SHIPPED, useApp } from './support/app.mjs';
import { needsShared, output, pixel, repo, screenshot } from './support/index.mjs';
import { madeUpWorld, tyrolWorld } from './support/services.mjs';
import { isKept, openInData, region, showData, zipOf } from './support/steps.mjs';
import { block, lngLatAt } from './support/town.mjs';
import { describe, test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

const DESK = { viewport: { width: 1100, height: 800 } };
const pointAt = (page, at) => page.evaluate((at) => ({ ...window.shadecast.map.project(at) }), at);
const headline = (page) => region(page, 'Place').locator('.stack:not([aria-busy=true]) > .headline');
const untilInSun = (page, [lng, lat], expected) =>
  page.waitForFunction(([at, expected]) => window.shadecast.shade.inSun(at) === expected, [{ lng, lat }, expected]);

describe('a station’s canopy', () => {
  const canopy = block([-10, -4, 10, 4], { height: 9, min_height: 8 });
  const app = useApp(madeUpWorld({ type: 'FeatureCollection', features: [canopy] }));
  /** The sun is due south, and 19.6 degrees high: a roof at 8 m has its shadow 22.5 m north. */
  const link = 'map=18.5/47/11&t=2026-12-21T11:14Z';

  test('the sun passes beneath it, on the map and at a pin', async () => {
    const page = await app.open(link, { config: SHIPPED, ...DESK });
    await untilInSun(page, lngLatAt(0, 23), false);
    await untilInSun(page, lngLatAt(0, 10), true);
    await page.mouse.click(...Object.values(await pointAt(page, lngLatAt(0, 0))));
    await headline(page).filter({ hasText: 'In sun' }).waitFor();
    await page.locator('.skyline .overhangs').waitFor();
    await settled(page);
    await screenshot(page, 'default-town/canopy');
    assert.deepEqual(page.problems, []);
  });

  test('a drawn building is opened beneath, and its link keeps that', async () => {
    const drawn = 'drawn=building/9/469999000:110002000:0:2000:700:0:0:-2000/Roof';
    const page = await app.open(`${link}&${drawn}`, { config: SHIPPED, ...DESK });
    await untilInSun(page, lngLatAt(22, 0), false);
    await showData(page);
    await button(page, 'Trees, models, proposal and study').click();
    await page.getByLabel('Open beneath, m').fill('8');
    await page.keyboard.press('Enter');
    await untilInSun(page, lngLatAt(22, 0), true);
    await page.waitForURL(/drawn=building\/9::::8\//);
    await screenshot(page, 'default-town/drawn-canopy');
    const fresh = await app.open(page.url().split('#')[1], { config: SHIPPED, ...DESK });
    await untilInSun(fresh, lngLatAt(22, 16), false);
    await untilInSun(fresh, lngLatAt(22, 0), true);
  });
});

describe('a made-up town', () => {
  /** The neighbour to the south has no mapped height. Those like it have a median of 18 m. */
  const mapped = [9, 12, 15, 18, 21, 24, 40].map((height, at) =>
    block([30 * at - 100, 60, 30 * at - 76, 78], { height }),
  );
  const app = useApp(madeUpWorld({ type: 'FeatureCollection', features: [block([-12, -33, 12, -15], {}), ...mapped] }));
  const link = (camera = '18/47/11') => `map=${camera}&t=2026-03-21T11:23Z`;
  const [SPOT, ROOF] = [lngLatAt(0, 0), lngLatAt(8, -20)];

  test('a click gives the range and marks the guessed neighbour, whose real height is typed there and kept', async () => {
    const page = await app.open(link(), { config: SHIPPED, ...DESK });
    await page.mouse.click(...Object.values(await pointAt(page, SPOT)));
    await headline(page).filter({ hasText: 'In shade' }).waitFor();
    await page.getByText(/cells of about 30 m.*1 of the \d buildings nearby has a guessed height\. No trees/).waitFor();
    await page.getByText(/^\d+\sh.* to 12\sh.*, by guessed heights/).click();
    await settled(page);
    const roof = await pointAt(page, ROOF);
    const [red, , blue] = pixel(await screenshot(page, 'default-town/guessed'), roof.x, roof.y);
    assert.ok(red > blue + 20, `${red} ${blue}`);

    await page.getByRole('group', { name: 'Building, 24 m south' }).getByLabel('or floors').fill('3');
    await page.keyboard.press('Enter');
    await headline(page).filter({ hasText: 'In sun' }).waitFor();
    await untilInSun(page, SPOT, true);
    await page.getByText('With the heights that you gave.').waitFor();
    assert.equal(await page.getByText(/guessed height/).count(), 0);
    assert.equal(await page.getByRole('radio', { name: 'Before' }).count(), 0);
    await screenshot(page, 'default-town/given');

    const address = page.url();
    await showData(page);
    await isKept(page);
    await page.goto('about:blank');
    await page.goto(address);
    await settled(page);
    await page.mouse.click(...Object.values(await pointAt(page, SPOT)));
    await page.getByText('With the heights that you gave.').click();
    await headline(page).filter({ hasText: 'In sun' }).waitFor();
    assert.equal(await page.getByLabel('Height, m', { exact: true }).inputValue(), '9');
    await button(page, 'Guess it again').click();
    await headline(page).filter({ hasText: 'In shade' }).waitFor();
    assert.deepEqual(page.problems, []);
  });

  test('on a phone the basemap’s buildings stand in 3D, and a tap on a guessed one lets its height be typed', async () => {
    const page = await app.open(link('18/46.9997/11/0/50'), { config: SHIPPED, ...PHONE });
    const foot = await pointAt(page, lngLatAt(0, -33));
    const wall = { x: Math.round(foot.x), y: Math.round(foot.y) - 20 };
    await page.waitForFunction(
      ({ x, y }) => window.shadecast.map.getLayer('shadecast-buildings')?.implementation.pick(x, y)?.kind === 'wall',
      wall,
    );
    await (await finger(page)).tap(wall);
    await page.getByText(/A wall facing south/).waitFor();
    await page.getByText('This building’s height is guessed.').tap();
    const own = page.getByRole('group', { name: 'This building' });
    await settled(page);
    await screenshot(page, 'default-town/phone');
    await own.getByLabel('Height, m').fill('2');
    await page.keyboard.press('Enter');
    await page.getByText(/but the roof of its building only 2\.0 m/).waitFor();
    assert.deepEqual(page.problems, []);
  });

  test('drawing one building leaves the shadows of the others', async () => {
    const drawn = 'drawn=building/15/470000000:110005000:0:1000:1000:0/Shed';
    const page = await app.open(`${link()}&${drawn}`, { config: SHIPPED, ...DESK });
    await page.getByRole('radio', { name: 'Before' }).waitFor();
    await untilInSun(page, [11.00058, 47.00016], false);
    await settled(page);
    await untilInSun(page, SPOT, false);
  });

  test('a height for unmapped buildings that a released scene holds wins, but its untouched 5 m does not', async () => {
    for (const [untaggedHeight, expected] of [
      [9, /1 of the \d buildings nearby is taken to be 9 m high/],
      [5, /has a guessed height/],
    ]) {
      const layers = [{ kind: 'shade', files: [], settings: { under: 'top', basemapBuildings: true, untaggedHeight } }];
      const drawn = { type: 'FeatureCollection', features: [] };
      const scene = await zipOf({ format: 'shadecast-scene', version: 1, link: `${link()}&pin=47/11`, drawn, layers });
      const page = await app.open('', { config: SHIPPED, ...DESK });
      await openInData(page, { 'old.shadecast': scene });
      await page.waitForURL(/pin=47/);
      await app.go(page, 'pin=47/11&t=2026-03-21T11:23Z');
      await page.getByText(expected).waitFor();
    }
  });
});

describe('Innsbruck', needsShared, () => {
  const app = useApp(tyrolWorld());
  const ALLEY = { lng: 11.3931, lat: 47.2681 };

  test('an alley’s picture, its panel and the command line agree', async () => {
    const words = `point --json --offline --at=${ALLEY.lng},${ALLEY.lat} --date 2026-03-21`.split(' ');
    const sources = ['--dem', app.services.elevation, '--buildings', app.services.buildings];
    const program = process.env.SHADECAST_BIN ?? repo('target/debug/shadecast');
    const cache = ['--cache-dir', mkdtempSync(output('cache-'))];
    const answer = JSON.parse((await promisify(execFile)(program, [...words, ...sources, ...cache])).stdout);
    const minutes = Math.round(60 * answer.sun_hours);
    assertWithin(minutes - 24, 1, 'minutes of sun in the alley');
    const sunny = new Date((Date.parse(answer.intervals[0].start) + Date.parse(answer.intervals[0].end)) / 2);

    const link = (time) => `map=19/${ALLEY.lat}/${ALLEY.lng}&t=${time}&color=0000ff&opacity=1`;
    const page = await app.open(link('2026-03-21T11:00Z'), { config: SHIPPED, ...DESK });
    for (const [time, isSunny] of [
      ['2026-03-21T11:00Z', false],
      [`${sunny.toISOString().slice(0, 16)}Z`, true],
    ]) {
      await app.go(page, link(time));
      await settled(page);
      await untilInSun(page, [ALLEY.lng, ALLEY.lat], isSunny);
      const { x, y } = await pointAt(page, ALLEY);
      const [red, , blue] = pixel(await mapPicture(page), x, y);
      assert.equal(blue - red < 128, isSunny, `${red} ${blue}`);
      await app.go(page, `t=${time}&pin=${ALLEY.lat}/${ALLEY.lng}`);
      assert.match(
        await headline(page).innerText(),
        new RegExp(`\\b${minutes}\\smin.*\\sIn ${isSunny ? 'sun' : 'shade'}`, 's'),
      );
    }
    await app.go(page, `map=18/${ALLEY.lat}/${ALLEY.lng}/20/50&t=2026-03-21T11:00Z&pin=${ALLEY.lat}/${ALLEY.lng}`);
    await settled(page);
    await screenshot(page, 'default-town/alley');
    assert.deepEqual(page.problems, []);
  });
});
