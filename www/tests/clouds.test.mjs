// Point clouds, and files on servers, in Node.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, test } from 'node:test';
import { ask, buildScene, fileInfo, openElevation, overlay, surveyPlace } from '../lib/index.js';
import { lasOf, withBlock } from './support/cloud.mjs';
import { folderWith } from './support/gdal.mjs';
import { repo, shared } from './support/index.mjs';
import { needs, needsShared } from './support/needs.mjs';
import { reply, serve } from './support/server.mjs';
import { HOME, levelGrid, lngLatAt, PLOT_CRS } from './support/town.mjs';

const server = await serve();
after(() => server.close());

const NOON = new Date('2026-03-21T11:23Z');
const placeAt = (east, north) => (([lng, lat]) => ({ lng, lat }))(lngLatAt(east, north));
const cloudOf = (options) =>
  new File([lasOf([-40, -40, 40, 40], 0.4, withBlock([-30, -20, 30, -10], 12, options))], 'a.las');
const plain = () => openElevation(new File([levelGrid(100, 30, 600)], 'plain.asc'), { crs: PLOT_CRS });

test('a cloud tells its progress, and is levelled with the ground that it is laid on', async () => {
  const shares = [];
  const layers = [{ kind: 'overlay', source: cloudOf({ level: 648 }), crs: PLOT_CRS }];
  const scene = await buildScene({ elevation: await plain(), layers }, { onGridding: (share) => shares.push(share) });
  assert.ok(shares.length > 0 && shares.every((share) => share >= 0 && share <= 1));
  const query = { ask: 'place', at: { lon: HOME.lng, lat: HOME.lat }, period: { from: '2026-03-21' } };
  const { elevation_m, warnings } = await ask(scene, query, { timeZone: 'UTC' });
  assert.equal(Math.round(elevation_m), 600);
  assert.match(warnings.join(), /48\.0 m above .* another vertical datum/);
});

test('a bridge stays open, alone and over other ground', async () => {
  const cloud = await openElevation(cloudOf({ kind: 17 }), { crs: PLOT_CRS });
  for (const terrain of [cloud, overlay(cloud, await plain())]) {
    const hasSun = async (north) => (await surveyPlace(terrain, placeAt(0, north))).inSun(NOON);
    assert.deepEqual([await hasSun(-9.5), await hasSun(-3), await hasSun(6)], [true, false, true]);
  }
});

test('a cloud that is cut short, or has no CRS, is refused with its cause', async () => {
  await assert.rejects(openElevation(cloudOf()), { code: 'crs-unknown' });
  await assert.rejects(openElevation(new File([cloudOf().slice(0, 9000)], 'a.las'), { crs: PLOT_CRS }), /cut short/);
});

test('a cloud that was gridded in version 1 opens with its roof, its bridge and its crown', async () => {
  const terrain = await openElevation(repo('tests/stored/cloud.grid'));
  const [roof, ...others] = await Promise.all([-20, 0, 20].map((east) => surveyPlace(terrain, placeAt(east, 0))));
  assert.deepEqual(
    [roof, ...others].map(({ elevation }) => Math.round(elevation)),
    [612, 600, 600],
  );
  assert.match((await fileInfo(repo('tests/stored/cloud.grid'))).contents[0], /buildings, .*vegetation, .*bridges/);
});

test('a COG opens by its URL, but not from a server that ignores ranges', needs('GDAL'), async () => {
  const cwd = folderWith({ 'a.asc': levelGrid(600, 1, 640) });
  execFileSync('gdal_translate', ['-q', '-of', 'COG', '-co', 'COMPRESS=LERC', '-a_srs', PLOT_CRS, 'a.asc', 'a.tif'], {
    cwd,
  });
  server.mount('/cog/', cwd);
  assert.equal((await surveyPlace(await openElevation(`${server.url}/cog/a.tif`), HOME)).elevation, 640);
  server.mount('/whole/', reply('image/tiff', Buffer.alloc(1 << 20)));
  await assert.rejects(openElevation(`${server.url}/whole/a.tif`), /ignores range requests/);
});

test('real COPC lies in the same place by its URL as from a disk', needsShared, async () => {
  server.mount('/clouds/', shared('samples/clouds'));
  const sources = [`${server.url}/clouds/`, `${shared('samples/clouds')}/`];
  const [served, local] = await Promise.all(sources.map((folder) => fileInfo(`${folder}simple_with_page.copc.laz`)));
  assert.ok(served.bounds.every((degrees, side) => Math.abs(degrees - local.bounds[side]) < 1e-4));
});
