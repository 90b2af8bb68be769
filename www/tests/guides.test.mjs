/** The steps that the guides take in a browser. `tests/python/test_guides.py` runs their commands. */

import assert from 'node:assert/strict';
import { button, download, openFiles, useApp } from './support/app.mjs';
import { decode, probe, setUp, WIDTH } from './support/films.mjs';
import { clickAt, guide, setClock, townFiles, WINDOW } from './support/guides.mjs';
import { test } from './support/in-chromium.mjs';
import { needs, openPage, reply, repo, screenshot, shareDiffering } from './support/index.mjs';
import { region, searchFor, showData } from './support/steps.mjs';

const app = useApp();

const headline = (page) => page.locator('.headline');

/** Searches for the coordinates that a guide gives. */
const find = (page, { has }, coordinates) => searchFor(page, ...has(coordinates).split(', '));

const faceSouth = (page, { has }) => page.getByLabel('Side').selectOption({ label: has('South (180°)') });

async function openTown(steps) {
  const page = await app.open('', { viewport: WINDOW, wait: false });
  await steps.press(page, 'Data');
  await steps.press(page, 'Sample town');
  await button(page, 'Got it').click();
  return page;
}

test('a newcomer whose elevation service is out of reach opens the sample town, and gets its files', async () => {
  const steps = guide('sample-town');
  const config = { elevation: [{ id: 'gone', name: 'Gone', source: '/gone/tiles.json' }] };
  const asked = app.server.requests.length;
  const page = await app.open('', { config, newcomer: true, viewport: WINDOW, wait: false });
  await button(page, 'Open the sample town').waitFor();
  assert.ok(!app.server.requests.slice(asked).some((path) => path.includes('sample-town')));
  await steps.press(page, 'Open the sample town');
  await page.getByText('This town is invented').waitFor();
  await page.getByRole('alert').waitFor({ state: 'detached' });
  await steps.picture(page, 'sample-town');

  await showData(page);
  await region(page, 'Data').getByText('buildings.geojson').first().waitFor();
  const { bytes } = await download(page, page.getByRole('link', { name: steps.has('Its files, as ZIP') }));
  for (const name of Object.keys(await townFiles(bytes))) steps.has(`\`${name}\``);
});

test('a sample town that does not arrive is reported, and can be tried again', async () => {
  app.server.mount('/some/where/sample-town.shadecast', reply('text/plain', '', 503));
  const page = await app.open('', { wait: false });
  await showData(page);
  await button(page, 'Sample town').click();
  await page.getByText('The sample town did not open').waitFor();
  const scene = (await townFiles())['town.shadecast'];
  app.server.mount('/some/where/sample-town.shadecast', reply('application/zip', scene));
  await button(page, 'Try again').click();
  await page.getByText('This town is invented').waitFor();
});

test('the guides to a flat and to a roof find their hours and their yield in the sample town', async () => {
  const steps = guide('sun-in-a-flat');
  const page = await openTown(steps);
  await setClock(page, '2026-12-21', steps.has('12:30'));
  await find(page, steps, '36.30378, -84.21735');
  await faceSouth(page, steps);
  await steps.sees(headline(page), '0 h 55 min');
  await steps.picture(page, 'flat-day', { center: [-84.2176, 36.3036], zoom: 18.2, bearing: -70, pitch: 45 });
  await steps.press(page, 'What takes my sun?');
  await steps.sees(page.locator('.takers li').nth(1), 'Corn Exchange');
  await page.locator('.takers button').nth(1).click();
  await steps.picture(page, 'flat-lost-sun');
  await steps.press(page, 'Back to the place');
  await page.getByLabel('Floor, ground is 0').fill('3');
  await steps.sees(headline(page), '8 h 05 min');

  const roof = guide('solar-cadastre');
  await find(page, roof, '36.3051, -84.21653');
  await roof.press(page, 'Solar roof');
  await roof.sees(region(page, 'Roofs, facades, streets').locator('.headline'), '9.5 kWp');
  await roof.picture(page, 'roof-panels', { center: [-84.21663, 36.3051], zoom: 20, bearing: 0, pitch: 0 });
  assert.deepEqual(page.problems, []);
});

test('the guide to a planning study draws a block, and its study finds the neighbour below the guideline', async () => {
  const steps = guide('planning-study');
  const page = await openTown(steps);
  await app.go(page, 'map=18/36.3035/-84.2167&t=2026-12-21T12:30&dem=sample&basemap=relief');
  await showData(page);
  await steps.press(page, 'Trees, models, proposal and study');
  await steps.press(page, 'Draw a building');
  const { features } = JSON.parse(Buffer.from((await townFiles())['proposal.geojson']));
  const [outline] = features.find(({ properties }) => properties.kind === 'building').geometry.coordinates;
  for (const corner of outline.slice(1)) await clickAt(page, ...corner);
  await steps.press(page, 'Done');
  await page.getByLabel('Height, m').fill('30');
  await steps.press(page, 'Done');

  await find(page, steps, '36.30389, -84.21669');
  await faceSouth(page, steps);
  await steps.sees(region(page, 'Place'), '35.1% → 21.');
  await steps.picture(page, 'study-proposal', { center: [-84.2169, 36.3036], zoom: 18, bearing: -60, pitch: 55 });
  await steps.press(page, 'Add to the study');
  await steps.press(page, 'Show the study');
  await steps.press(page, 'Add a date');
  await steps.press(page, 'Add a time');
  steps.has('**Make the study**');
  const html = (await download(page, button(page, 'Make the study'))).bytes.toString();
  assert.deepEqual(page.problems, []);
  await page.goto('about:blank');
  await page.setContent(html);
  await steps.sees(page.locator('table').first(), 'Below');
});

test('the guide to a ski tour finds that a late start is in shade, and an earlier one in sun', async () => {
  const steps = guide('ski-tour');
  const page = await app.open('', { viewport: WINDOW, wait: false });
  await setClock(page, '2026-02-14', steps.has('15:00'));
  await steps.press(page, 'Data');
  // The panel's code comes some frames after the track has been read, as it does over a real network.
  const frame = () => page.evaluate(() => new Promise((done) => setTimeout(() => requestAnimationFrame(done))));
  await page.route(
    '**/RoutePanel-*.js',
    (route) =>
      frame()
        .then(frame)
        .then(frame)
        .then(() => route.continue()),
    { times: 1 },
  );
  await openFiles(page, { 'tour.gpx': (await townFiles())['tour.gpx'] });
  await page.getByLabel('On the flat, km/h').fill('4');
  await page.getByLabel('Climbing, m/h').fill('400');
  await steps.sees(headline(page), '61% of 4.8 km in sun');
  await page.waitForFunction(() => {
    const { map } = window.shadecast;
    const summit = map.project([-84.2665, 36.2991]);
    return map.getZoom() > 12.2 && summit.x > document.querySelector('.panel').getBoundingClientRect().right;
  });
  await headline(page).scrollIntoViewIfNeeded();
  await steps.picture(page, 'tour');
  await button(page, steps.has('08:30, with 100%')).click();
  await headline(page).getByText('100%').waitFor();
  assert.deepEqual(page.problems, []);
});

test('the guide to a photograph finds the evening on which the sun sets on the summit', async () => {
  const steps = guide('photograph');
  const page = await app.open('', { viewport: WINDOW, wait: false });
  await setClock(page, '2026-03-01');
  await find(page, steps, '36.3044, -84.217');
  await steps.press(page, 'When? Where?');
  const target = page.getByRole('combobox', { name: 'Name of the target' });
  await target.fill(steps.has('36.2991, -84.2665'));
  await target.press('Enter');
  const row = page.locator('.alignments li').filter({ hasText: steps.has('14 m north') });
  await steps.sees(row, '19:00');
  await row.getByRole('button').first().click();
  await steps.picture(page, 'photograph-dates');
  await steps.press(page, 'Panorama from this spot');
  await button(page, steps.has('Save picture')).waitFor();
  await steps.picture(page, 'photograph-panorama');
  assert.deepEqual(page.problems, []);
});

test('the guide to a film records the equinox from first to last light', needs('FFmpeg'), async () => {
  const steps = guide('equinox-film');
  const page = await app.open('t=2026-09-23T08:30', { viewport: WINDOW });
  await setUp(page, { subject: steps.has('September equinox') });
  await steps.picture(page, 'film-panel');
  await steps.press(page, 'Record film');
  const link = page.getByRole('link', { name: steps.has('Download') });
  await link.waitFor();
  const { name, path } = await download(page, link);
  assert.match(name, /2026-09-2\dT0[67]\d\d-2026-09-2\dT(19|20)\d\d/);
  assert.deepEqual(probe(path).slice(0, 4), ['h264', WIDTH, 360, 10]);
  const [, morning, , , , noon] = decode(path);
  assert.ok(shareDiffering(morning, noon) > 0.5);
});

test('the page of the guide to a web map shades the town, follows its slider and answers a click', async () => {
  const steps = guide('web-map');
  const files = await townFiles();
  // As the guide has it for a machine without a network.
  const html = steps.block('html').replace("'aws'", steps.has("'sample/tiles.json'"));
  app.server.mount('/own/index.html', reply('text/html', html));
  for (const name of ['buildings.geojson', 'trees.geojson']) {
    app.server.mount(`/own/${name}`, reply('application/json', files[name]));
  }
  app.server.mount('/own/sample/', repo('www/dist/sample'));
  app.server.mount('/own/node_modules/maplibre-gl/', repo('node_modules/maplibre-gl-5'));
  app.server.mount('/own/node_modules/shadecast/www/', repo('www'));
  const page = await openPage(app.browser, `${app.server.url}/own/index.html`, { viewport: WINDOW });
  const idle = () => page.evaluate(() => window.shade.whenIdle());
  await page.waitForFunction(() => window.shade?.whenIdle).catch(() => assert.fail(page.problems.join('\n')));
  await idle();
  const morning = await screenshot(page);
  await page.getByRole('slider').fill('16');
  await idle();
  assert.ok(shareDiffering(morning, await screenshot(page)) > 0.05);
  await page.mouse.click(WINDOW.width / 2, WINDOW.height / 2);
  await steps.sees(page.locator('.maplibregl-popup'), 'hours of sun');
  await steps.picture(page, 'web-map');
  assert.deepEqual(page.problems, []);
});
