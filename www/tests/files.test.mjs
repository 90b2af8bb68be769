/** Users' files in JavaScript: sidecars, encodings, tracks, weather, and tables over a period. */

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import * as shadecast from '../lib/index.js';
import { GRID, GRID_MIDDLE, PRJ, TWO_TRACKS, weatherFile } from './support/files.mjs';
import { repo } from './support/folders.mjs';
import { serve } from './support/server.mjs';
import { assertWithin } from './support/limits.mjs';

let server, sample;
before(async () => {
  server = await serve({ '/': repo('tiles-cache/sample') });
  sample = await shadecast.Terrain.open(`${server.url}/tiles.json`);
});
after(() => server.close());

const file = (name, content) => new File([content], name);
const sum = (values) => values.reduce((total, value) => total + value);

test('a raster is placed by its sidecar, and projected buildings stand on it by a named field', async () => {
  await assert.rejects(shadecast.openElevation(file('dem.asc', GRID)), { code: 'crs-unknown' });
  const ground = await shadecast.openElevation([file('DEM.PRJ', PRJ), file('dem.asc', GRID)]);
  const ring = [
    [-9, -9],
    [9, -9],
    [9, 9],
    [-9, 9],
  ].map(([x, y]) => [500_000 + x, 5_200_000 + y]);
  const town = {
    type: 'FeatureCollection',
    crs: { type: 'name', properties: { name: 'EPSG:25832' } },
    features: [{ type: 'Feature', properties: { hoehe: 25 }, geometry: { type: 'Polygon', coordinates: [ring] } }],
  };
  const { terrain, warnings } = await shadecast.withBuildings(ground, town, { heightField: 'hoehe' });
  const at = { lng: [GRID_MIDDLE.lng], lat: [GRID_MIDDLE.lat] };
  assert.deepEqual([[...(await shadecast.groundElevations(terrain, at))], warnings, ground.warnings], [[625], [], []]);
  const unshifted = await shadecast.openElevation(file('dem.asc', GRID), { crs: '+proj=utm +zone=32 +ellps=bessel' });
  assert.match(unshifted.warnings[0], /no datum shift/);
});

test('a table is read in a named encoding, and one without a header shows its first rows', async () => {
  const latin = Buffer.from('name;lat;lon;ele\nRoßkopf;47,3;11,4;2.646\n', 'latin1');
  await assert.rejects(shadecast.readPoints(latin), { code: 'encoding' });
  const table = await shadecast.readPoints(latin, { encoding: 'windows-1252' });
  assert.deepEqual([table.row(0)[0], ...(await table.numbers('ele'))], ['Roßkopf', 2646]);
  await assert.rejects(shadecast.readPoints(Buffer.from('A,47.3,11.4\n')), { samples: [['A', '47.3', '11.4']] });
});

test('separate tracks are not joined', async () => {
  const route = await shadecast.readRoute(Buffer.from(TWO_TRACKS), sample);
  assert.deepEqual([Math.round(route.distance.at(-1) / 10), route.lat[route.breaks[0]]], [200, 36.35]);
});

test('rows get the hours of their places at their own heights, and a line the mean of its parts', async () => {
  const feature = (type, coordinates, mast) => ({ properties: { mast }, geometry: { type, coordinates } });
  const features = [
    feature('Point', [-84.25, 36.3], 80),
    feature('Point', [0, 0]),
    feature('LineString', [
      [-84.25, 36.3],
      [-84.25, 36.31],
    ]),
  ];
  const table = await shadecast.readPoints(Buffer.from(JSON.stringify(features)), { shapes: true });
  const day = { date: new Date('2026-12-22T03:00Z'), timeZone: 'America/New_York' };
  const found = await shadecast.sunHours(sample, table, day, { height: await table.heights('mast') });
  const place = await shadecast.surveyPlace(sample, { lng: -84.25, lat: 36.3 }, { height: 80 });
  const spans = place.intervals(new Date('2026-12-21T05:00Z'), new Date('2026-12-22T05:00Z'));
  assertWithin(found.hours[0] - sum(spans.map(({ start, end }) => (end - start) / 3.6e6)), 1e-9, 'hours of a row');
  assert.equal(found.firstSun[0], +spans[0].start);
  assert.equal(found.hours[1], NaN);
  assert.ok(found.minHours[2] < found.hours[2] && found.hours[2] < found.maxHours[2]);
  const rows = (await (await table.exportHours(found, 'csv', day)).text()).split('\n');
  assert.match(rows[0], /^mast,lon,lat,geometry,sun_hours,first_sun,last_sun,min_sun_hours/);
  assert.match(rows[1], /,2026-12-21T0\d:\d\d:\d\d-05:00,/);
  const noon = await shadecast.sunHours(
    sample,
    { lng: [-84.25], lat: [36.3], height: 80 },
    { ...day, between: '12:00-13:30' },
  );
  assert.equal(noon.hours[0], 1.5);
});

test('a year of weather gives months, hours and a warning of its distance', async () => {
  const weather = await shadecast.readWeather(Buffer.from(weatherFile()));
  const place = await shadecast.surveyPlace(sample, { lng: -84.25, lat: 36.3 }, { height: 2000 });
  const panel = { tilt: 0, azimuth: 180, year: 2026 };
  const { open, shaded, kwhPerKwp, warnings } = await shadecast.weatherEnergy(place, weather, panel);
  assert.deepEqual([open[0], shaded[1]], [24.8, 22.4]);
  assert.match(warnings[0], /78 km away/);
  const rows = (await shadecast.hourlyEnergyCsv(place, weather, panel)).trim().split('\n').slice(1);
  assert.equal(rows.length, 8760);
  assertWithin(
    sum(rows.map((row) => +row.split(',').at(-1))) / 1000 - sum(kwhPerKwp),
    0.008,
    'kWh of the rounded hours',
  );
  await assert.rejects(
    shadecast.readWeather(Buffer.from(weatherFile().replace(',100,0,', ',9999,0,'))),
    /line 11: the global/,
  );
});
