/** Files that need more than opening: an encoding, a sidecar, a height field, weather, and hours for markers. */

import assert from 'node:assert/strict';
import { button, download, openFiles, PHONE, settled, useApp } from './support/app.mjs';
import { GRID, PRJ, weatherFile } from './support/files.mjs';
import { screenshot } from './support/pictures.mjs';
import { test } from './support/in-chromium.mjs';

const app = useApp();
const SAMPLE = 'map=11/36.3/-84.25&t=2026-12-21T17:00:00Z';

test('a table in Windows-1252 is asked about, and its markers are coloured by their sun through the day', async () => {
  const page = await app.open(SAMPLE, { viewport: { width: 900, height: 800 } });
  await button(page, 'Data').click();
  const rows = Array.from({ length: 12 }, (_, row) => `Hütte ${row},${36.27 + row / 200},${-84.3 + row / 130}`);
  await openFiles(page, { 'huts.csv': Buffer.from(`name,lat,lon\n${rows.join('\n')}`, 'latin1') });
  await page.getByRole('list', { name: 'Some of its lines' }).getByText('Hütte 0').waitFor();
  await button(page, 'Open').click();
  await page.getByLabel('Sun over', { exact: false }).getByRole('combobox').selectOption('day');
  await page.getByRole('list', { name: 'Hours of sun' }).waitFor();
  const { name, bytes } = await download(page, button(page, 'Hours, CSV'));
  const lines = bytes
    .toString()
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.split(','));
  assert.deepEqual([name, lines[0][0], lines.length], ['shadecast-huts-hours-2026-12-21.csv', 'Hütte 0', 12]);

  await page.getByLabel('Colours show').selectOption('lastSun');
  const latest = Math.max(...lines.map((line) => Date.parse(line[5].slice(0, 19) + 'Z') % 86_400_000).filter(Boolean));
  const [hours, minutes] = (await page.getByRole('list', { name: 'Last sun' }).locator('li').last().innerText()).split(
    ':',
  );
  assert.ok(Math.abs(60 * hours + Number(minutes) - latest / 60_000) <= 1, `${hours}:${minutes}`);
  await settled(page);
  await screenshot(page, 'markers-hours');

  await button(page, 'Data').click();
  const ring = [
    [9, 46.9535],
    [9.0002, 46.9535],
    [9.0002, 46.9537],
  ];
  const town = { type: 'Feature', properties: { hoehe: 25 }, geometry: { type: 'Polygon', coordinates: [ring] } };
  await openFiles(page, { 'dem.prj': PRJ, 'dem.asc': GRID, 'town.geojson': JSON.stringify(town) });
  const offer = page.getByText('if one of hoehe holds heights');
  await offer.waitFor();
  assert.equal(await page.getByRole('group', { name: 'dem.asc' }).getByLabel('Its CRS').count(), 0);
  await page.getByLabel('Heights are in the field').fill('hoehe');
  await page.keyboard.press('Enter');
  await offer.waitFor({ state: 'hidden' });
  assert.deepEqual(page.problems, []);
});

test('on a phone, a place’s energy takes real weather, and a broken file is refused by its line', async () => {
  const page = await app.open('t=2026-12-21T17:00:00Z&pin=36.3/-84.25', { ...PHONE });
  await page.getByRole('radiogroup', { name: 'Answer' }).getByText('Energy').tap();
  await page.getByText('a year, clear-sky').waitFor();
  await openFiles(page, { 'cut.epw': weatherFile().slice(0, 50_000) });
  await page.getByText(/cut\.epw.*line \d+/).waitFor();
  await openFiles(page, { 'somerset.epw': weatherFile() });
  await page.getByText('78 km away').waitFor();
  await button(page, 'Use').tap();
  await button(page, 'Use').waitFor({ state: 'hidden' });
  await page.getByText(/% of 29\d kWh/).waitFor();
  await screenshot(page, 'place-weather');
  const { name, bytes } = await download(page, button(page, 'Hours, CSV'));
  assert.match(name, /hourly-energy-2026-tilt\d-azimuth180\.csv$/);
  assert.equal(bytes.toString().trim().split('\n').length, 8761);
});
