/** How the scenes of two tabs become one. */

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { appModules } from './support/logic.mjs';

const { merge } = await (await appModules('merge', 'features/keeping/merge.ts'))();

const thing = (lng, properties) => ({
  type: 'Feature',
  properties,
  geometry: { type: 'Point', coordinates: [lng, 0] },
});
const layer = (kind, file, settings = {}) => ({ kind, files: [file], settings });
const scene = (features, layers = []) => ({ drawn: { type: 'FeatureCollection', features }, layers });
const merged = (...scenes) => merge(scenes, String, (kind) => kind === 'markers');

test('changes to different properties of one thing both stay, and of the same this tab’s counts', () => {
  assert.deepEqual(
    merged(
      scene([thing(1, { name: 'A', height: 1, facing: 1, existing: true })]),
      scene([thing(1, { name: 'B', height: 1, facing: 2 })]),
      scene([thing(1, { name: 'A', height: 3, facing: 3, existing: true })]),
    ),
    scene([thing(1, { name: 'B', height: 3, facing: 3 })]),
  );
});

test('what one side removed goes, unless the other has changed it, and what either added stays', () => {
  const [a, b, c, d, e] = [1, 2, 3, 4, 5].map((lng) => thing(lng, { height: 1 }));
  const raised = thing(3, { height: 9 });
  assert.deepEqual(merged(scene([a, b, c]), scene([b, raised, d]), scene([a, e])), scene([raised, d, e]));
});

test('windows above each other are different things', () => {
  const [first, second] = [1.6, 4.6].map((height) => thing(1, { height }));
  const other = thing(2, {});
  assert.deepEqual(
    merged(scene([first]), scene([first, second]), scene([first, other])),
    scene([first, second, other]),
  );
});

test('files of buildings add up, and of two new tables this tab’s counts', () => {
  const [north, south] = [layer('buildings', 'north'), layer('buildings', 'south')];
  const [old, theirs, mine] = ['old', 'theirs', 'mine'].map((name) => layer('markers', name));
  assert.deepEqual(
    merged(scene([], [old]), scene([], [north, theirs]), scene([], [south, mine])),
    scene([], [north, south, mine]),
  );
});
