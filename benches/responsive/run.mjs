// The app's longest main-thread task while it does each of its heavy jobs for the first time, at 1280 x 800.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { button, download, settled, TYROL } from '../../www/tests/support/app.mjs';
import { json, launch, openPage, output, repo, serve, shared } from '../../www/tests/support/index.mjs';
import { longestTask } from '../long-tasks.mjs';

const LIMIT_MS = 50;
const POINTS = 200_000;

execFileSync('npm', ['run', '--silent', 'build:app'], { cwd: repo() });
const config = json({ ...TYROL, basemaps: [], search: null });
const server = await serve({ '/': repo('www/dist'), '/config.json': config, '/tyrol/': shared('terrain/tyrol') });
const browser = await launch();
const page = await openPage(browser, `${server.url}/#map=11/47.27/11.39&t=2026-12-21T15:00`, {
  viewport: { width: 1280, height: 800 },
});
page.setDefaultTimeout(600_000);
await settled(page);

const row = (_, index) =>
  `Place ${index},${(47.1 + ((index * 0.7548777) % 1) * 0.35).toFixed(6)},${(11.1 + ((index * 0.5698403) % 1) * 0.6).toFixed(6)}`;
writeFileSync(output('points.csv'), `name,lat,lon\n${Array.from({ length: POINTS }, row).join('\n')}`);

// Playwright's own searches run on the main thread too, and those by CSS are the lightest.
const shows = (selector) => page.locator(selector).first().waitFor();
const choose = (path) => page.locator('input[type=file]').setInputFiles(path);
const click = (text) => page.locator(`button:text-is("${text}")`);
const showData = () => button(page, 'Data').click();

/** Each has a name, what leads up to it, and the work that is measured. */
const JOBS = [
  ['pinning a place', () => {}, () => page.mouse.click(640, 400).then(() => shows('.panel .facts'))],
  [
    "showing the place's year",
    () => {},
    () =>
      page
        .locator('.panel label:text-is("Year")')
        .click()
        .then(() => shows('.panel .cursor')),
  ],
  [
    'showing its energy',
    () => {},
    () =>
      page
        .locator('.panel label:text-is("Energy")')
        .click()
        .then(() => shows('.panel .headline b:has-text("kWh")')),
  ],
  [
    "exporting the place's year",
    () => page.getByRole('radio', { name: 'Export' }).check(),
    () => download(page, click('This year, CSV')),
  ],
  ['exporting a GeoTIFF of 1,024 px', showData, () => download(page, click('GeoTIFF'))],
  [
    `opening and tracing ${POINTS.toLocaleString('en')} points`,
    () => {},
    () => choose(output('points.csv')).then(() => shows('[aria-label=Count][aria-busy=false]')),
  ],
  ['exporting them as CSV', () => {}, () => download(page, click('CSV'))],
  ['exporting them as GeoJSON', () => {}, () => download(page, click('GeoJSON'))],
  ['saving them in a scene', showData, () => download(page, click('Save scene'))],
  [
    "opening Innsbruck's buildings",
    () => page.locator('.panel').getByText('Start afresh').click(),
    () => choose(shared('samples/buildings/innsbruck.geojson')).then(() => shows('.note:has-text("4,928")')),
  ],
];

for (const [name, before, work] of JOBS) {
  await before();
  await settled(page);
  const { cpu, clock } = await longestTask(page, () => work().then(() => settled(page)));
  console.log(
    `${name}: ${cpu.toFixed(1)} ms of CPU time${cpu > LIMIT_MS ? ', over the limit' : ''} (${clock.toFixed(0)} ms on the clock)`,
  );
  if (cpu > LIMIT_MS) process.exitCode = 1;
}
await Promise.all([browser.close(), server.close()]);
