/** The package's answers in Node and in a worker, without a DOM or a GPU. */

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { after, before, test } from 'node:test';
import { Worker } from 'node:worker_threads';
import * as shadecast from '../lib/index.js';
import { output, repo, shared } from './support/folders.mjs';
import { needs, needsShared } from './support/needs.mjs';
import { serve } from './support/server.mjs';
import { assertWithin, largestDifference } from './support/limits.mjs';

const { Terrain, reportPlace, surveyPlace, sunStates, sunRaster, readPoints, readRoute, openElevation, withBuildings } =
  shadecast;

const VALLEY = { lng: -84.25, lat: 36.28 };
const DAY = [new Date('2026-12-21T00:00-05:00'), new Date('2026-12-22T00:00-05:00')];
const EVENING = new Date('2026-12-21T16:00-05:00');
const VIEW = { bounds: [-84.3, 36.25, -84.2, 36.3], width: 64, height: 40 };

const fileAt = (path) => new File([readFileSync(shared('samples', path))], basename(path));
const program = (...words) =>
  execFileSync(process.env.SHADECAST_BIN ?? repo('target/debug/shadecast'), [...words, '--offline'], { stdio: 'pipe' });
let server, sample;

before(async () => {
  server = await serve({
    '/sample': repo('tiles-cache/sample'),
    ...(!needsShared.skip && { '/shared': shared() }),
  });
  sample = await Terrain.open(`${server.url}/sample/tiles.json`);
});
after(() => server.close());

test('the sun, its times and the seasons need no terrain', () => {
  const { dawn, sunrise, sunset, dusk } = shadecast.sunTimes(...DAY, VALLEY);
  assert.ok(dawn < sunrise && sunrise < sunset && sunset < dusk);
  assertWithin(
    shadecast.sunPosition(sunrise, VALLEY).altitude + 0.215,
    0.004,
    "degrees of the sun's altitude at sunrise",
  );
  assert.equal(shadecast.sunTimes(...DAY, { lng: 0, lat: 90 }).sunrise, null);
  assert.match(shadecast.seasons(2026).decemberSolstice.toISOString(), /^2026-12-21T20:[45]/);
});

test('a place has the answers that the command line gives', async () => {
  const place = await surveyPlace(sample, VALLEY, { height: 2 });
  const words = 'point --dem sample --at=-84.25,36.28 --height 2 --date 2026-12-21 --tilt 30 --json'.split(' ');
  const { clear_sky_energy: energy, sources, ...expected } = JSON.parse(program(...words));
  assert.equal(sources[0].name, sample.info.name);
  assert.deepEqual(JSON.parse(place.report(DAY, 'json', 'America/New_York')), expected);
  assert.deepEqual(JSON.parse(await reportPlace(place, DAY, 'json', { timeZone: 'America/New_York' })), expected);
  const { shaded } = place.energy({ tilt: 30, azimuth: 180, year: 2026 });
  assertWithin(largestDifference(shaded, energy.shaded_kwh_m2), 0.005, "kWh/m² from the command line's rounded months");
  assert.deepEqual((await shadecast.placeEnergy(place, { tilt: 30, azimuth: 180, year: 2026 })).shaded, shaded);
  assert.deepEqual(await shadecast.placeWarnings(place, ...DAY), place.warnings(...DAY));
  const [[{ start }]] = place.days(DAY);
  assert.deepEqual([place.inSun(new Date(start - 2000)), place.inSun(start)], [false, true]);
  await assert.rejects(surveyPlace(sample, { lng: 11, lat: 47 }), /no elevation at longitude 11/);
  await assert.rejects(surveyPlace(sample, VALLEY, { height: -1 }), /out of range/);
});

test('a worker can ask too', async () => {
  const code = `import(${JSON.stringify(import.meta.resolve('../lib/index.js'))}).then(async ({ Terrain, surveyPlace }) => {
    const { parentPort, workerData } = await import('node:worker_threads');
    parentPort.postMessage((await surveyPlace(await Terrain.open(workerData.url), workerData.at)).horizon);
  })`;
  const worker = new Worker(code, { eval: true, workerData: { url: `${server.url}/sample/tiles.json`, at: VALLEY } });
  const [horizon] = await once(worker, 'message');
  await worker.terminate();
  assert.deepEqual(horizon, (await surveyPlace(sample, VALLEY)).horizon);
});

test('work stops when its signal aborts, and too many tiles are refused before any is fetched', async () => {
  const cancel = new AbortController();
  const reason = new Error('Enough.');
  server.mount('/stalled', () => cancel.abort(reason));
  const stalled = await Terrain.open({ tiles: [`${server.url}/stalled/{z}/{x}/{y}`], tileSize: 256 });
  await assert.rejects(sunStates(stalled, { lng: [0, 50], lat: [0, 0] }, EVENING, { maxTiles: 1 }), /more than 1 /);
  assert.ok(!server.requests.some((path) => path.startsWith('/stalled')));
  await assert.rejects(surveyPlace(stalled, VALLEY, { signal: cancel.signal }), (error) => error === reason);
});

test('a table is read, asked about, and exported with its sun states', async () => {
  const text = 'name;kind;LAT;LON;beds\n=1+1;hut;36,28;-84,25;4,5\nlost;;;;\nfar;peak;47;11;\nb;peak;36,3;-84,2;7\n';
  const table = await readPoints(new Blob([text]));
  assert.deepEqual([table.length, table.badRows[0].line, table.row(0)[0]], [3, 3, '=1+1']);
  assert.deepEqual([...(await table.numbers('beds'))], [4.5, NaN, 7]);
  assert.deepEqual(await table.categories('kind', 1), { codes: Uint16Array.of(1, 0, 0), labels: ['peak'] });
  const states = await sunStates(sample, table, new Date('2026-06-21T13:00-04:00'));
  assert.deepEqual([...states], [1, 2, 1]);
  const csv = await (await table.export([0, 1], states.subarray(0, 2), 'csv')).text();
  assert.equal(csv, `name,kind,LAT,LON,beds,in_sun\n'=1+1,hut,36.28,-84.25,"4,5",true\nfar,peak,47,11,,\n`);

  const trips = new File(['a_lon,a_lat,b_lon,b_lat\n1,2,3,4'], 'trips.csv');
  await assert.rejects(readPoints(trips), { name: 'ColumnsError', lng: ['a_lon', 'b_lon'], message: /trips\.csv/ });
  assert.deepEqual([...(await readPoints(trips, { columns: { lng: 'b_lon', lat: 'b_lat' } })).lat], [4]);
});

test('a route without times is gone at a pace', async () => {
  const gpx = "<gpx><trkpt lat='36.28' lon='-84.25'/><trkpt lat='36.3' lon='-84.25'/></gpx>";
  const route = await readRoute(new Blob([gpx]), sample);
  assert.match(route.timeProblem, /no times/);
  const { sun, shade, start, end } = await route.shade({ start: EVENING, pace: { speed: 4.448, climb: Infinity } });
  assert.ok(sun > 0 && shade > 0, `${sun} in sun`);
  assertWithin(end - start - 1_800_000, 100, 'milliseconds of a walk of half an hour');
  assert.deepEqual((await route.chart([DAY[0], new Date('2026-06-21T13:00-04:00')])).sun, [0, 1]);
  await assert.rejects(readRoute(new Blob(['<kml/>']), sample), /not a GPX file/);
});

test(
  'a raster of hours is that of the command line, and its GeoTIFF is not taken for elevation',
  needs('GDAL'),
  async () => {
    const shares = [];
    const request = { ...VIEW, from: DAY[0], to: DAY[1], stepMinutes: 60 };
    const raster = await sunRaster(sample, request, { onProgress: (share) => shares.push(share) });
    assert.ok(shares.length > 1 && shares.at(-1) > 0.999 && new Set(raster.values).size > 3);
    const [ours, theirs] = [output('headless.tif'), output('command.tif')];
    writeFileSync(ours, new Uint8Array(await (await shadecast.toGeoTiff(raster)).arrayBuffer()));
    const words = `hours --dem sample --bounds=${VIEW.bounds} --size 64x40 --date 2026-12-21 --step 60 --backend cpu`;
    program(...words.split(' '), '-o', theirs);
    const cells = (path) => execFileSync('gdal_translate', ['-q', '-of', 'XYZ', path, '/vsistdout/']).toString();
    assert.equal(cells(ours), cells(theirs));
    await assert.rejects(openElevation(readFileSync(ours)), /holds no heights/);
  },
);

test('rasters, layers and archives give the surface of the command line', needsShared, async () => {
  const at = { lng: -2.98, lat: 43.306 };
  const [ground, trees] = await Promise.all(
    ['DEM', 'CDSM'].map((name) => openElevation(fileAt(`elevation/bilbao/${name}.tif`))),
  );
  const place = await surveyPlace(shadecast.withHeights(shadecast.overlay(ground, sample), trees), at);
  const [dem, canopy] = ['DEM', 'CDSM'].map((name) => shared(`samples/elevation/bilbao/${name}.tif`));
  const words = ['point', '--at=-2.98,43.306', '--date', 'today', '--json', '--dem', dem, '--above-ground', canopy];
  const { horizon_deg: printed } = JSON.parse(program(...words));
  assertWithin(largestDifference(place.horizon, printed), 0.0005, "degrees from the command line's rounded skyline");

  const archive = 'elevation/near-badschandau-z10-11.pmtiles';
  const opened = [await openElevation(fileAt(archive)), await Terrain.open(`${server.url}/shared/samples/${archive}`)];
  const [local, remote] = await Promise.all(
    opened.map((terrain) => surveyPlace(terrain, { lng: 14.206, lat: 50.909 })),
  );
  assert.ok(local.elevation > 113 && local.elevation === remote.elevation);
  assert.equal(opened[1].rasterDem(), undefined);
  assert.equal(
    (await openElevation(fileAt('elevation/N42E001.hgt.zip'))).info.bounds.map(Math.round).join(),
    '1,42,2,43',
  );
  await assert.rejects(openElevation(fileAt('points/peaks.csv')), /peaks\.csv.*neither a GeoTIFF/);
});

test('buildings from a file and from a basemap raise the skyline of a street', needsShared, async () => {
  const tyrol = await Terrain.open(`${server.url}/shared/terrain/tyrol/tiles.json`);
  const map = {
    getLayersOrder: () => ['water', 'houses'],
    getLayer: (id) => ({ source: 'base', sourceLayer: id === 'houses' ? 'building' : id }),
    getSource: () => ({ tiles: [`${server.url}/shared/samples/basemap/{z}/{x}/{y}.pbf`], maxzoom: 14 }),
  };
  const listed = await withBuildings(tyrol, fileAt('buildings/innsbruck.geojson'));
  assert.equal(listed.count, 4928);
  // The file states 5 m where the tiles have their placeholder.
  const tiled = await withBuildings(tyrol, shadecast.mapBuildings(map), { defaultHeight: 5 });
  const mean = async (terrain) =>
    (await surveyPlace(terrain, { lng: 11.3933, lat: 47.2683 })).horizon.reduce((a, b) => a + b) / 360;
  const [bare, fromFile, fromTiles] = [await mean(tyrol), await mean(listed.terrain), await mean(tiled.terrain)];
  assert.ok(fromFile > bare + 10, `${bare} ${fromFile}`);
  assertWithin(fromFile - fromTiles, 0.11, 'degrees between the skylines from a file and from a basemap');
});
