/** The package's rasters in Node: every measure, on any grid, against the command line. */

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { buildScene, openElevation, sunRaster, surveyPlace, Terrain, toGeoTiff } from '../lib/index.js';
import { GRID_MIDDLE } from './support/files.mjs';
import { output, repo, shared } from './support/folders.mjs';
import { needs, needsShared } from './support/needs.mjs';
import { serve } from './support/server.mjs';
import { assertWithin } from './support/limits.mjs';

const VIEW = { bounds: [-84.26, 36.27, -84.24, 36.28], width: 48, height: 30 };
const AREA = `--bounds=${VIEW.bounds} --size 48x30`;
const UTM = { crs: 'EPSG:32616', transform: [746_000, 30, 0, 4_019_000, 0, -30], width: 40, height: 24 };
const WINTER = { from: new Date('2026-02-10T00:00-05:00'), to: new Date('2026-04-01T00:00-04:00') };
const timeZone = 'America/New_York';
let server, sample;

before(async () => {
  server = await serve({ '/sample': repo('tiles-cache/sample') });
  sample = await Terrain.open(`${server.url}/sample/tiles.json`);
});

after(() => server.close());

/** The grid, the bands' names and units, and their values, as GDAL reads them. */
function read(path) {
  const { size, geoTransform, bands, stac, metadata } = JSON.parse(execFileSync('gdalinfo', ['-json', path]));
  execFileSync('gdal_translate', ['-q', '-of', 'ENVI', path, `${path}.raw`]);
  const values = new Float32Array(new Uint8Array(readFileSync(`${path}.raw`)).buffer);
  const named = bands.map(({ description, unit }) => `${description} in ${unit}`);
  return { facts: { size, geoTransform, named, code: stac['proj:epsg'] }, values, notes: metadata[''] };
}

async function saved(raster) {
  writeFileSync(output('raster.tif'), new Uint8Array(await (await toGeoTiff(raster)).arrayBuffer()));
  return output('raster.tif');
}

async function assertAsCommand(raster, words) {
  const ours = read(await saved(raster));
  const command = [...words.split(' '), '--dem', 'sample', '--offline', '--backend', 'cpu', '-o', output('theirs.tif')];
  execFileSync(process.env.SHADECAST_BIN ?? repo('target/debug/shadecast'), command, { stdio: 'pipe' });
  const theirs = read(output('theirs.tif'));
  assert.match(ours.notes.ASSUMPTIONS, /^The elevation has cells of/);
  assert.equal(ours.notes.ASSUMPTIONS, theirs.notes.ASSUMPTIONS);
  assert.deepEqual(ours.facts, theirs.facts);
  assert.deepEqual(ours.values, theirs.values, words);
  assert.ok(new Set(ours.values).size > 10, words);
}

test('each measure is that of the command line, through a change of the clocks', needs('GDAL'), async () => {
  const period = '--from 2026-02-10 --to 2026-03-31';
  for (const [request, words] of [
    [
      { ...WINTER, by: 'month', between: '07:00-10:00', above: 5 },
      `hours ${period} --by month --between 7-10 --height 5`,
    ],
    [{ ...WINTER, measure: 'energy', albedo: 0.7 }, `energy ${period} --albedo 0.7`],
    [{ measure: 'sky' }, 'sky'],
    [
      { measure: 'light', date: new Date('2026-03-08T23:30-04:00'), stepMinutes: 10 },
      'light --date 2026-03-08 --step 10',
    ],
  ]) {
    await assertAsCommand(await sunRaster(sample, { ...VIEW, timeZone, ...request }), `${words} ${AREA}`);
  }
});

test("a caller's grid is kept, whether it is spelled out or taken from a file", needs('GDAL'), async () => {
  const spelled = await sunRaster(sample, { ...UTM, measure: 'sky' });
  const { facts } = read(await saved(spelled));
  assert.deepEqual([facts.size, facts.geoTransform, facts.code], [[40, 24], UTM.transform, 32616]);
  const like = await toGeoTiff(spelled);
  assert.deepEqual((await sunRaster(sample, { like, measure: 'sky' })).values, spelled.values);
  await assertAsCommand(spelled, `sky --like ${output('raster.tif')}`);
  await assert.rejects(sunRaster(sample, { like: new Blob(['words']), measure: 'sky' }), /cannot use the grid/);
});

test('the strips of several workers join into what one gives, and a rough picture is near it', async () => {
  const tall = { ...UTM, transform: [746_000, 10, 0, 4_019_000, 0, -10], width: 4, height: 600, zoom: 12, ...WINTER };
  const lower = { ...tall, transform: [746_000, 10, 0, 4_014_000, 0, -10], height: 100 };
  const [whole, piece, rough] = await Promise.all(
    [tall, lower, { ...lower, rough: true }].map((request) => sunRaster(sample, request)),
  );
  assert.deepEqual(whole.values.slice(2000), piece.values);
  const apart = rough.values.map((hours, cell) => Math.abs(hours / piece.values[cell] - 1));
  assertWithin(
    apart.reduce((sum, share) => sum + share) / apart.length,
    0.005,
    'mean share by which a rough cell is off',
  );
  assert.ok(apart.some(Boolean));
});

test('the rim of a flat roof in 1 m cells has the whole sky, on a map and for a place', needs('GDAL'), async () => {
  const isRoof = (cell) => [cell % 40, Math.floor(cell / 40)].every((at) => at >= 15 && at < 25);
  const heights = Array.from({ length: 1600 }, (_, cell) => (isRoof(cell) ? 115 : 100));
  const [text, file] = [output('roof.asc'), output('roof.tif')];
  writeFileSync(text, `ncols 40\nnrows 40\nxllcorner 499980\nyllcorner 5199980\ncellsize 1\n${heights.join(' ')}\n`);
  execFileSync('gdal_translate', ['-q', '-a_srs', 'EPSG:32632', text, file]);
  const roof = await openElevation(readFileSync(file), { surface: true });
  const scene = await buildScene({ elevation: sample, layers: [{ kind: 'overlay', source: file, surface: true }] });
  const summer = { from: new Date('2026-06-21T00:00Z'), to: new Date('2026-06-22T00:00Z') };
  // The centre of the roof's north-eastern cell.
  const corner = { lng: GRID_MIDDLE.lng + 4.5 / 76_090, lat: GRID_MIDDLE.lat + 4.5 / 111_126 };

  for (const terrain of [roof, scene.after]) {
    const sky = await sunRaster(terrain, { like: readFileSync(file), measure: 'sky' });
    assert.match(sky.description, /on the elevation's own grid/);
    assertWithin(1 - Math.min(...sky.values.filter((_, cell) => isRoof(cell))), 1e-5, 'sky that the roof lacks');
    assert.ok(sky.values[20 * 40 + 25] < 0.7, 'the foot of the wall');
    const hours = await sunRaster(terrain, { like: readFileSync(file), ...summer });
    assertWithin(Math.min(...hours.values.filter((_, cell) => isRoof(cell))) - 15.8, 0.1, 'hours on the roof');

    const place = await surveyPlace(terrain, corner);
    assertWithin(place.elevation - 115, 0.001, 'metres of the rim');
    assert.ok(Math.max(...place.horizon) <= 0.01, `the rim's skyline reaches ${Math.max(...place.horizon)} degrees`);
  }
});

test('without WebGPU the CPU does the work, and the result says so', async () => {
  const { backend, computedOn } = await sunRaster(sample, { ...VIEW, measure: 'sky', backend: 'gpu' });
  assert.deepEqual([backend, computedOn], ['cpu', 'the CPU, since there is no WebGPU here']);
});

test('a raster warns of averaged heights, and of data that ends nearby', needsShared, async () => {
  const lidar = await openElevation(readFileSync(shared('samples/elevation/bilbao/DEM.tif')));
  const request = { bounds: lidar.info.bounds, width: 20, height: 20, date: new Date('2026-12-21T09:00Z') };
  const [usual, coarse] = [await sunRaster(lidar, request), await sunRaster(lidar, { ...request, zoom: 11 })];
  assert.equal(usual.zoom, 15);
  assert.match(usual.warnings.join(), /^the elevation data ends \d+ m to the south-east, .* is in doubt/);
  assert.match(coarse.warnings.join('\n'), /^the elevation data ends .*\n.*too sunny; give zoom 15/);
});

test('requests that cannot work are named', async () => {
  for (const [request, cause] of [
    [{ ...WINTER, measure: 'heat' }, /must be one of/],
    [{ ...WINTER, by: 'month' }, /timeZone/],
    [{ ...WINTER, by: 'month', timeZone: 'Mars' }, /Mars/],
    [{ ...WINTER, between: 'noon', timeZone }, /09:00-17:30/],
    [{ ...WINTER, measure: 'light', timeZone }, /one day/],
    [{ ...WINTER, backend: 'cuda' }, /'auto', 'cpu' or 'gpu'/],
    [{ ...WINTER, heightFrom: 'sea' }, /'surface' or 'ground'/],
    [{ ...WINTER, above: -1 }, /0 to 10,000/],
    [{ ...WINTER, width: 9000, height: 9000 }, /8,192/],
    [{ ...WINTER, ...UTM, crs: 'EPSG:1' }, /not known/],
  ]) {
    await assert.rejects(sunRaster(sample, { ...VIEW, ...request }), cause);
  }
});
