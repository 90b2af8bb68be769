/** Tries each file that `cargo xtask dist` has made, outside the checkout. */

import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { checkOfflineServer, mapPicture, settled } from './support/app.mjs';
import { run } from './support/examples.mjs';
import { json, launch, openPage, repo, serve, shareDiffering } from './support/index.mjs';
import { installPackage, installPython } from './support/installs.mjs';

const home = mkdtempSync(join(tmpdir(), 'shadecast-dist-'));
let browser;

before(async () => (browser = await launch()));
after(() => browser.close().then(() => rmSync(home, { recursive: true })));

const made = (pattern) =>
  repo(
    'dist',
    readdirSync(repo('dist')).find((name) => pattern.test(name)),
  );

async function unpack(pattern, name) {
  mkdirSync(join(home, name));
  await run(join(home, name), 'tar', 'xzf', made(pattern));
  return join(home, name);
}

/** The list must name these packages, and hold their words. */
function assertLicences(folder, ...native) {
  const list = readFileSync(join(folder, 'THIRD-PARTY-LICENSES.txt'), 'utf8');
  for (const name of ['@fontsource-variable/inter', 'mediabunny', '@ifc-lite/wasm', 'glam', ...native])
    assert.ok(list.includes(`\n${name} `), name);
  for (const words of ['SIL OPEN FONT LICENSE', 'Mozilla Public License']) assert.ok(list.includes(words), words);
}

function assertRunsOnOldLinux(binary) {
  if (process.platform !== 'linux') return;
  const versions = [...readFileSync(binary, 'latin1').matchAll(/GLIBC_2\.(\d+)/g)].map(([, minor]) => +minor);
  assert.ok(versions.length > 0 && Math.max(...versions) <= 28, `${binary} needs glibc 2.${Math.max(...versions)}`);
}

test('the wheel runs the first example and serves shadows', async () => {
  const installed = await installPython(browser, join(home, 'wheel'), made(/-abi3-.*\.whl$/));
  assertLicences(join(installed, 'static'), 'pyo3', 'wgpu');
  assertRunsOnOldLinux(join(installed, '_native.abi3.so'));
});

test('the source distribution holds all that git does', async () => {
  const [top] = readdirSync(await unpack(/\d\.tar\.gz$/, 'source'));
  const held = readdirSync(join(home, 'source', top), { recursive: true });
  const tracked = (await run(repo(), 'git', 'ls-files')).trim().split('\n');
  assert.deepEqual(
    ['PKG-INFO', ...tracked].filter((file) => !held.includes(file)),
    [],
  );
});

test('the npm tarball runs the Vite example', async (t) => {
  await installPackage(t, browser, join(home, 'tarball'), `file:${made(/\.tgz$/)}`);
  assertLicences(join(home, 'tarball/node_modules/shadecast/www/lib'));
});

test("the program's archive serves shadows", async () => {
  const folder = await unpack(/-(linux|macos|windows)\.tar\.gz$/, 'program');
  await checkOfflineServer(browser, join(folder, 'shadecast'));
  assertLicences(folder, 'wgpu');
  assertRunsOnOldLinux(join(folder, 'shadecast'));
});

test('the site shows shadows from a folder of a static host', async (t) => {
  const config = json({ elevation: [], basemaps: [], search: null });
  const server = await serve({ '/sun/': await unpack(/-site\.tar\.gz$/, 'site'), '/sun/config.json': config });
  t.after(() => server.close());
  const page = await openPage(browser, `${server.url}/sun/#t=2026-09-23T12:15Z`);
  await settled(page);
  const morning = await mapPicture(page);
  await page.getByRole('slider', { name: 'Time of day' }).fill('780');
  await settled(page);
  assert.ok(shareDiffering(morning, await mapPicture(page)) > 0.2);
  assertLicences(join(home, 'site'));
  await page.goto(`${server.url}/sun/manual/index.html`);
  await page.getByRole('heading', { name: 'Shadecast' }).first().waitFor();
  assert.deepEqual(page.problems, []);
});
