/** `buildScene`, `openScene` and `ask` in Node. */

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { before, test } from 'node:test';
import { ask, buildScene, openElevation, openScene, surveyPlace, Terrain, withBuildings } from '../lib/index.js';
import { output, repo } from './support/folders.mjs';
import { block, collection, HOME, levelGrid, lngLatAt, PLOT_CRS, STREET } from './support/town.mjs';

const DAY = '2026-12-21';
const OPTIONS = { timeZone: 'Europe/Vienna' };
const [lon, lat] = lngLatAt(0, -5);
const PLACE = { ask: 'place', at: { lon, lat }, period: { from: DAY } };

const TOWN = { kind: 'buildings', source: new File([JSON.stringify(STREET)], 'street.geojson') };
const proposal = (height) => ({
  kind: 'drawn',
  source: collection(block([8, -22, 20, -12], { kind: 'building', height })),
});
const grid = (name, ...shape) => new File([levelGrid(...shape)], name);
const hoursIn = async (scene) => (await ask(scene, PLACE, OPTIONS)).sun_hours;

let elevation;
before(async () => (elevation = await openElevation(grid('plain.asc', 40, 50, 600), { crs: PLOT_CRS })));

test('a scene answers as the terrain that its layers make, and names them', async () => {
  const scene = await buildScene({ elevation, layers: [TOWN] });
  const day = [`${DAY}T00:00+01:00`, `${DAY}T24:00+01:00`].map((time) => new Date(time));
  const hours = async (terrain) => (await surveyPlace(terrain, { lng: lon, lat })).hours(...day);
  const byHand = await hours((await withBuildings(elevation, STREET)).terrain);
  assert.ok(byHand < (await hours(elevation)) - 1);
  assert.equal(await hours(scene.terrain), byHand);
  const answer = await ask(scene, { ...PLACE, period: { from: day[0], to: day[1] } }, OPTIONS);
  assert.equal(answer.sun_hours, Number(byHand.toFixed(3)));
  assert.deepEqual(answer.sources, [
    { kind: 'elevation', name: 'plain.asc' },
    { kind: 'buildings', name: 'street.geojson' },
  ]);
  assert.ok(scene.bare === elevation && scene.backdrop.after === elevation && scene.before === scene.after);
  assert.equal(scene.layers[0].count, 2);
});

test('a scene takes over the terrains beneath a change, and outlasts the scene that it took them from', async () => {
  const first = await buildScene({ elevation, layers: [TOWN, proposal(5)] });
  const [low, before] = [await hoursIn(first), first.before];
  const second = await buildScene({ elevation, layers: [proposal(30), TOWN] }, { earlier: first });
  first.free();
  assert.ok(second.before === before && second.after !== first.after);
  const anew = await buildScene({ elevation, layers: [TOWN, proposal(30)] }, { earlier: first });
  assert.ok(anew.before !== before && (await hoursIn(second)) < low);
  assert.equal(await hoursIn(second), await hoursIn(anew));
});

test('the finest overlay lies on top in any order, and hides one that it covers', async () => {
  const overlays = [grid('fine.asc', 40, 2, 603), grid('coarse.asc', 10, 8, 602)];
  for (const order of [overlays, overlays.toReversed()]) {
    const scene = await buildScene({
      elevation,
      layers: order.map((source) => ({ kind: 'overlay', source, crs: PLOT_CRS })),
    });
    assert.equal((await surveyPlace(scene.terrain, HOME)).elevation, 603);
    assert.deepEqual(
      scene.warnings.map(({ code }) => code),
      ['hidden'],
    );
    assert.match((await ask(scene, PLACE, OPTIONS)).warnings[0], /^fine.asc hides coarse.asc/);
  }
});

test('a layer that cannot be read is an error with its code, or is left out and said to be', async () => {
  const broken = [
    { kind: 'overlay', source: grid('nowhere.asc', 4, 1000, 600, [500_000, 5_000_000]) },
    { kind: 'buildings', source: new File(['{"features": ['], 'cut.geojson') },
  ];
  await assert.rejects(buildScene({ elevation, layers: [broken[1]] }), {
    code: 'buildings',
    message: /cut.geojson.*cut short/,
  });
  const failures = [];
  const onFailure = (layer, { code }) => failures.push([broken.indexOf(layer), code]);
  const scene = await buildScene({ elevation, layers: [...broken, TOWN] }, { onFailure });
  assert.deepEqual(failures, [
    [0, 'crs-unknown'],
    [1, 'buildings'],
  ]);
  assert.deepEqual(
    scene.layers.map((layer) => layer?.count),
    [undefined, undefined, 2],
  );
  assert.match(
    (await ask(scene, PLACE, OPTIONS)).warnings.join(),
    /nowhere.asc could not be read.*cut.geojson could not/,
  );
});

test('a wrong spec or query is refused with its cause', async () => {
  const scene = await buildScene({ elevation });
  await assert.rejects(
    buildScene({ elevation, layers: [{ ...TOWN, kind: 'houses' }] }),
    /no layer of the kind `houses`/,
  );
  await assert.rejects(
    buildScene({ elevation, layers: [{ ...TOWN, defaultHight: 9 }] }),
    /unknown field `defaultHight`/,
  );
  await assert.rejects(ask(scene, { ...PLACE, period: { from: '21.12.2026' } }, OPTIONS), /21.12.2026 is no time/);
  await assert.rejects(ask(scene, { ...PLACE, eye: { height: NaN } }, OPTIONS), /`height` is not a number/);
  await assert.rejects(ask(scene, PLACE, { timeZone: 'Mars/Olympus' }), { code: 'time-zone' });
  await assert.rejects(ask(scene, { ask: 'study' }, OPTIONS), /nothing to study/);
  await assert.rejects(openScene('none.shadecast'), /Cannot read none.shadecast/);
  await assert.rejects(openScene(new File(['PK cut'], 'cut.shadecast')), /cut.shadecast: it is damaged/);
  const served = JSON.stringify({ format: 'shadecast-scene', version: 1, link: 'dem=https://example.org/t.json' });
  await assert.rejects(openScene(new Blob([served])), /give that source as `elevation`/);
});

test('the moon, a route and an alignment are those of the command line', async () => {
  const folder = repo('tiles-cache/sample');
  const scene = await buildScene({ elevation: await Terrain.open(folder) });
  const [from, to] = [
    { lon: -84.25, lat: 36.28 },
    { lon: -84.24, lat: 36.27 },
  ];
  const track = output('scene/walk.gpx');
  writeFileSync(
    track,
    `<gpx><rte>${[from, to].map((at) => `<rtept lon="${at.lon}" lat="${at.lat}"/>`).join('')}</rte></gpx>`,
  );
  const start = `${DAY}T16:00`;
  const questions = [
    [
      { ask: 'place', at: from, period: { from: DAY }, body: 'moon' },
      `point --at=-84.25,36.28 --date ${DAY} --body moon`,
      'days',
    ],
    [
      { ask: 'route', points: [from, to], start, speed: 4, climb: Infinity },
      `route ${track} --start ${start} --speed 4 --climb inf`,
      'points',
    ],
    [
      { ask: 'align', target: to, targetHeight: 200, period: { from: DAY }, reach: 2000 },
      `align --target=-84.24,36.27 --target-height 200 --date ${DAY} --within 2`,
      'alignments',
    ],
  ];
  for (const [query, words, list] of questions) {
    const program = process.env.SHADECAST_BIN ?? repo('target/debug/shadecast');
    const printed = execFileSync(
      program,
      [...words.split(' '), '--dem', folder, '--timezone', 'America/New_York', '--json'],
      { stdio: 'pipe' },
    );
    const [ours, theirs] = [await ask(scene, query, { timeZone: 'America/New_York' }), JSON.parse(printed)];
    assert.ok(ours[list].length > 0, list);
    for (const member of [list, 'sources', 'assumptions']) {
      const text = (answer) => JSON.stringify(answer[member], (_, value) => value ?? undefined);
      assert.deepEqual(JSON.parse(text(ours)), JSON.parse(text(theirs)));
    }
  }
});
