/**
 * A program that follows the docs of release 0.1.0 finds its names. For each entry, `fixtures/released/names.json` has
 * the `values` that it exported, and the `members` of its classes, options and results that the docs or examples showed.
 */

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { repo } from './support/folders.mjs';
import { declaredNames } from './support/names.mjs';

const released = Object.entries(JSON.parse(readFileSync(repo('www/tests/fixtures/released/names.json'))));

test('every released function and class can be imported from its entry', async () => {
  for (const [entry, { values }] of released) {
    const exported = await import(`shadecast${entry.slice(1)}`);
    assert.deepEqual(
      values.split(' ').filter((name) => exported[name] === undefined),
      [],
      entry,
    );
  }
});

test('every documented method, option and result is still declared', () => {
  const declared = declaredNames();
  const lost = released.flatMap(([entry, { members }]) =>
    Object.entries(members).flatMap(([owner, names]) =>
      names
        .split(' ')
        .filter((name) => !declared[entry][owner]?.includes(name))
        .map((name) => `${entry}: ${owner}.${name}`),
    ),
  );
  assert.deepEqual(lost, []);
});
