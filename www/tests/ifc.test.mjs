// IFC in Node, where the same hut has the same sun as on the command line.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { ask, buildScene, openElevation, sunHours, surveyPlace, withBuildings } from '../lib/index.js';
import { inModel, readModel } from '../lib/town/index.js';
import { assertWithin, largestDifference, needsShared, repo, shared } from './support/index.mjs';

const HUT = readFileSync(repo('tests/models/hut.ifc'), 'utf8');
const EQUINOX = { from: new Date('2026-03-21T00:00+01:00'), to: new Date('2026-03-22T00:00+01:00') };

/** Level ground around a place. */
function groundAt(lng, lat, height) {
  const header = `ncols 20\nnrows 20\nxllcorner ${lng - 0.1}\nyllcorner ${lat - 0.1}\ncellsize 0.01\n`;
  return openElevation(new File([header + `${height} `.repeat(400)], 'level.asc'), { crs: 'EPSG:4326' });
}

async function windowsOf(source, elevation, dates) {
  const scene = await buildScene({ elevation, layers: [{ kind: 'model', source }] });
  const { windows } = await ask(scene, { ask: 'study', dates, times: ['12:00'] }, { timeZone: 'Europe/Vienna' });
  scene.free();
  return windows;
}

test('the windows of IFC are studied on the outer faces of their walls', async () => {
  const ground = await groundAt(11.4, 47.25, 0);
  const windows = await windowsOf(repo('tests/models/hut.ifc'), ground, ['2026-03-21', '2026-06-21']);
  assert.deepEqual(
    windows.map(({ name }) => name),
    ['Kitchen', 'Bedroom'],
  );
  const hours = windows.flatMap(({ sun }) => sun[1].hours);
  assertWithin(largestDifference(hours, [11.95, 0, 6.08, 7.93]), 0.08, 'hours');
});

test('a point or columns of them may be in a model’s own coordinates', async () => {
  const ground = await groundAt(11.4, 47.25, 0);
  const model = await readModel(new File([HUT], 'hut.ifc'), { terrain: ground, turn: 180 });
  const { terrain } = await withBuildings(ground, model.geoJson);
  const spot = await inModel(model, { x: 4000, y: 6000, z: 1500, facing: 0 });
  assert.deepEqual(
    [spot.height, spot.facing, (await surveyPlace(terrain, spot, spot)).standsOn.kind],
    [1.5, 180, 'wall'],
  );
  const spots = await inModel(model, { x: [4000, 4000], y: [6000, 0], z: [1500, 1500], facing: [0, 180] });
  const { hours } = await sunHours(terrain, spots, EQUINOX, spots);
  assertWithin(largestDifference(hours, [11.95, 0.2]), 0.1, 'hours');
  await assert.rejects(inModel(model, { x: [1, 2], y: [1], z: [1, 2] }), /2 of x but 1 of y/);
});

test('IFC that is cut short, or whose shape contains itself, is refused with its cause', async () => {
  const refusal = (text, message) =>
    assert.rejects(readModel(new File([text], 'bad.ifc')), { code: 'file-unreadable', message });
  await refusal(HUT.slice(0, 3000), /Cannot read bad\.ifc: the IFC is cut short/);
  await refusal(HUT.replace("'SweptSolid',(#143)", "'SweptSolid',(#142)"), /contains itself/);
});

test('real files have their windows and their places', needsShared, async () => {
  const read = (name) => readModel(new File([readFileSync(shared(`samples/models/${name}`))], name));
  const models = await Promise.all(['fzk-haus.ifczip', 'duplex.ifczip', 'map-conversion.ifc'].map(read));
  assert.deepEqual(
    models.map(({ windows, middle }) => [windows.length, middle.lon.toFixed(4), middle.lat.toFixed(4)]),
    [
      [11, '8.4365', '49.1005'],
      [22, '-87.6393', '41.8743'],
      [0, '179.0801', '-8.4623'],
    ],
  );
});
