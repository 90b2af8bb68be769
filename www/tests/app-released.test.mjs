/**
 * Scenes of release 0.1.0 open whole. Its app wrote `fixtures/released`: never change them. `kept.json` is what it held
 * in the browser for the same scene, and names for each stored file the member of the archive that has the same bytes.
 */

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { button, download, SHIPPED, useApp } from './support/app.mjs';
import { needsShared, repo, shared } from './support/index.mjs';
import { isKept, membersIn, openInData, region, showData } from './support/steps.mjs';
import { test } from './support/in-chromium.mjs';

const app = useApp();
const OPTIONS = { config: SHIPPED, viewport: { width: 760, height: 560 } };
const fixture = (name) => readFileSync(repo('www/tests/fixtures/released', name));

/** Asserts that the page shows the scene of a file without complaint, and saves all that the file holds again. */
async function assertWhole(page, bytes) {
  const { 'scene.json': manifest, ...files } = await membersIn({ bytes });
  const released = JSON.parse(manifest);
  await showData(page);
  await page.getByText(/^Your buildings: /).waitFor();
  await isKept(page);
  assert.deepEqual(await page.getByRole('alert').allInnerTexts(), []);

  const { 'scene.json': again, ...savedFiles } = await membersIn(await download(page, button(page, 'Save scene')));
  const saved = JSON.parse(again);
  assert.deepEqual([saved.drawn, saved.link, savedFiles], [released.drawn, released.link, files]);
  // A later release may add settings.
  const asReleased = (layer, index) => {
    const names = Object.keys(released.layers[index]?.settings ?? {});
    return { ...layer, settings: Object.fromEntries(names.map((name) => [name, layer.settings[name]])) };
  };
  assert.deepEqual(saved.layers.map(asReleased), released.layers);

  await button(page, 'Trees, models, proposal and study').click();
  const { settings } = released.layers.find(({ kind }) => kind === 'study');
  assert.equal(await page.getByLabel('Title').inputValue(), settings.title);
  assert.deepEqual([await page.getByRole('alert').allInnerTexts(), page.problems], [[], []]);
}

test('a released scene file with every kind of part opens whole', async () => {
  const page = await app.open('', OPTIONS);
  await openInData(page, { 'scene.shadecast': fixture('scene.shadecast') });
  await assertWhole(page, fixture('scene.shadecast'));
  await showData(page);
  await button(page, 'walk.gpx').click();
  assert.equal(await region(page, 'Route').getByLabel('On the flat').inputValue(), '4');
});

test('a scene that the release kept in the browser comes back whole', async () => {
  const page = await app.open('', OPTIONS);
  await page.goto(`${app.server.url}/blank`);
  const members = await membersIn({ bytes: fixture('scene.shadecast') });
  await page.evaluate(
    async ([{ link, manifest, files }, members]) => {
      localStorage.setItem('shadecast.scene.link', link);
      await new Promise((done) => (indexedDB.deleteDatabase('shadecast').onsuccess = done));
      const opening = indexedDB.open('shadecast', 1);
      opening.onupgradeneeded = () => {
        const store = opening.result.createObjectStore('scene');
        store.put(manifest, 'manifest');
        for (const [key, path] of Object.entries(files)) store.put(new Blob([members[path]]), key);
      };
      await new Promise((done) => (opening.onsuccess = done));
      opening.result.close();
    },
    [JSON.parse(fixture('kept.json')), members],
  );
  await page.goto(app.url);
  await page.getByText(/^Your scene is back: 9 drawn things/).waitFor();
  await assertWhole(page, fixture('scene.shadecast'));
});

test('a released study of Innsbruck opens whole', needsShared, async () => {
  const [page, bytes] = [await app.open('', OPTIONS), readFileSync(shared('released/study.shadecast'))];
  await openInData(page, { 'study.shadecast': bytes });
  await assertWhole(page, bytes);
});
