/** Work in other threads: what crosses to them and back, and how they stop. */

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { openAsBlob, writeFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import {
  readPoints,
  sunRaster,
  surveyPlace,
  Terrain,
  thingsIn,
  withBuildings,
  withHeights,
  withTrees,
} from '../lib/index.js';
import { readModel } from '../lib/town/index.js';
import { assertWithin, largestDifference, launch, openPage, output, reply, repo, serve } from './support/index.mjs';
import { needs } from './support/needs.mjs';
import { HOUSE_OBJ } from './support/town.mjs';

const VALLEY = { lng: -84.25, lat: 36.28 };
const YEAR = { from: new Date('2026-01-01'), to: new Date('2027-01-01') };
const block = ({ lng, lat }, properties) => {
  const corners = [
    [-1, -2],
    [1, -2],
    [1, -1],
    [-1, -1],
    [-1, -2],
  ];
  const outline = corners.map(([east, north]) => [lng + east / 5000, lat + north / 5000]);
  return { type: 'Feature', properties, geometry: { type: 'Polygon', coordinates: [outline] } };
};
let server;
const openSample = () => Terrain.open(`${server.url}/sample/tiles.json`);

before(async () => {
  server = await serve({
    '/sample': repo('tiles-cache/sample'),
    '/www': repo('www'),
    '/down': reply('text/plain', '', 400),
  });
});
after(() => server.close());

test('jobs side by side fetch each tile once, and outlive the freeing of their terrain', async () => {
  const terrain = await openSample();
  server.requests.length = 0;
  const surveys = [0, 1, 2].map(() => surveyPlace(terrain, VALLEY));
  terrain.free();
  const [first, ...others] = await Promise.all(surveys);
  for (const other of others) assert.deepEqual(other.horizon, first.horizon);
  assert.ok(server.requests.length > 3);
  assert.equal(new Set(server.requests).size, server.requests.length);
});

test('an error keeps its words and its code through every thread that it crosses', async () => {
  const down = await Terrain.open({ tiles: [`${server.url}/down/{z}/{x}/{y}`], tileSize: 256, maxzoom: 0 });
  const { terrain } = await withBuildings(down, block(VALLEY, { height: 9 }));
  const [direct, crossed] = await Promise.all(
    [down, terrain].map((each) => surveyPlace(each, VALLEY).catch((error) => error)),
  );
  assert.match(direct.message, /^elevation tile 0\/0\/0 failed: the server answered HTTP 400/);
  assert.deepEqual([crossed.message, crossed.code], [direct.message, direct.code]);
  await assert.rejects(readPoints(new File([''], 'none.csv')), { code: 'file-unreadable', message: /none\.csv/ });
});

test('buildings that a worker reads shade a place in another, and bring their warnings', async () => {
  const features = [block(VALLEY, { height: 60 }), block({ lng: -84.2, lat: 36.3 }, {})];
  const { terrain, count, warnings } = await withBuildings(await openSample(), { type: 'FeatureCollection', features });
  assert.deepEqual([count, warnings.length], [2, 1]);
  const { horizon } = await surveyPlace(terrain, VALLEY);
  assert.ok(horizon[180] > 60 && horizon[0] < 30, `${horizon[180]} and ${horizon[0]} degrees`);
});

test('outlines, holes, names, meshes and crowns reach another thread as they were read', async () => {
  const site = { lng: -84.25, lat: 36.283 };
  const ring = (size) =>
    block(site, {}).geometry.coordinates[0].map(([lng, lat]) => [
      site.lng + size * (lng - site.lng),
      site.lat - 3e-4 + size * (lat - site.lat + 3e-4),
    ]);
  const court = {
    type: 'Feature',
    properties: { name: 'Höfchen', height: 12 },
    geometry: { type: 'Polygon', coordinates: [ring(1), ring(0.5)] },
  };
  const tree = {
    type: 'Feature',
    properties: { height: 15, diameter: 8 },
    geometry: { type: 'Point', coordinates: [site.lng + 5e-4, site.lat] },
  };
  const model = await readModel(new File([HOUSE_OBJ], 'house.obj'), {
    at: { lng: site.lng + 1e-3, lat: site.lat },
  });
  const sample = await openSample();
  const built = await withBuildings((await withBuildings(sample, court)).terrain, model.geoJson);
  const { terrain } = await withTrees(built.terrain, tree);
  const tile = [15, 8715, 12835];
  const things = await thingsIn(terrain, tile);
  const kinds = things.map(({ name, rings, triangles, trunk }) => [name, rings.length, triangles.length > 0, trunk]);
  assert.deepEqual(
    kinds.filter(([name]) => name === 'Höfchen'),
    [['Höfchen', 2, false, undefined]],
  );
  assert.ok(kinds.some(([, , isMesh]) => isMesh) && kinds.some(([, , , trunk]) => trunk === 0.25), `${kinds}`);
  const hole = things.find(({ name }) => name === 'Höfchen').rings[1];
  assertWithin(largestDifference(hole, ring(0.5).flat()), 1e-12, "degrees of a hole's corners");
  // A terrain that is made on the page hands the things on once more.
  assert.deepEqual(await thingsIn(withHeights(terrain, sample), tile), things);
});

test('a cancelled job rejects with its reason and tells no more, and the next one runs', async () => {
  const [terrain, cancel, reason] = [await openSample(), new AbortController(), new Error('Enough.')];
  let told = 0;
  const request = { bounds: [-84.3, 36.25, -84.2, 36.3], width: 2000, height: 2000, ...YEAR };
  const options = { signal: cancel.signal, onProgress: () => (told++, cancel.abort(reason)) };
  await assert.rejects(sunRaster(terrain, request, options), (error) => error === reason);
  assert.ok((await surveyPlace(terrain, VALLEY)).elevation > 0);
  assert.equal(told, 1);
});

test('a table on disk answers for single rows at once, and keeps no Node process alive', async () => {
  const path = output('rows.csv');
  writeFileSync(path, 'name,lat,lon\n"Two\nlines",1,2\nlost,,\nÉcrins,3,4');
  const table = await readPoints(await openAsBlob(path));
  assert.deepEqual(
    [table.row(0), table.row(1)],
    [
      ['Two\nlines', '1', '2'],
      ['Écrins', '3', '4'],
    ],
  );
  const code = `import { readPoints } from ${JSON.stringify(import.meta.resolve('../lib/index.js'))};
    globalThis.table = await readPoints(new Blob(['lat,lon\\n1,2']));
    console.log(...(await table.numbers('lon')));`;
  assert.equal(
    execFileSync(process.execPath, ['--input-type=module', '-e', code], { timeout: 50_000 }).toString(),
    '2\n',
  );
});

test(
  'the script from another origin starts workers, and answers alike with a warning where a policy forbids them',
  needs('Chromium'),
  async (t) => {
    const tag = `<!doctype html><script src="${server.url}/www/lib/script/shadecast.js"></script>`;
    const strict = `<meta http-equiv="Content-Security-Policy" content="worker-src 'none'">`;
    const site = await serve({ '/open': reply('text/html', tag), '/strict': reply('text/html', strict + tag) });
    const browser = await launch();
    t.after(() => Promise.all([browser.close(), site.close()]));
    const ask = async ([url, at]) => {
      const { Terrain, surveyPlace, readPoints } = window.shadecast;
      const table = await readPoints(new Blob(['lat,lon\n1,2']));
      return [(await surveyPlace(await Terrain.open(url), at)).horizon, table.row(0)];
    };
    const expected = [(await surveyPlace(await openSample(), VALLEY)).horizon, ['1', '2']];
    for (const [path, workers] of [
      ['open', 2],
      ['strict', 0],
    ]) {
      const page = await openPage(browser, `${site.url}/${path}`);
      assert.deepEqual(await page.evaluate(ask, [`${server.url}/sample/tiles.json`, VALLEY]), expected);
      assert.equal(page.workers().length, workers);
      const warnings = page.problems.filter((problem) =>
        /^Shadecast cannot start a worker.*worker-src blob:/.test(problem),
      );
      assert.equal(warnings.length, workers ? 0 : 1);
    }
  },
);
