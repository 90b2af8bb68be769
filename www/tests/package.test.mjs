/** The packed npm package, as its users get it. Other packages come from the repository's `node_modules`, above it. */

import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build, createServer } from 'vite';
import { coneTiles, tileIn } from './support/cone.mjs';
import { INNSBRUCK, openExample, pack, run, shadowFalls } from './support/examples.mjs';
import { launch, output, reply, repo, serve } from './support/index.mjs';
import { after, before, test } from './support/in-chromium.mjs';

const home = output('consumer');
const installed = join(home, 'node_modules/shadecast');
const bare = (root) => ({ root, configFile: false, logLevel: 'error', base: './', tsconfig: false });
let browser, server;

before(async () => {
  rmSync(home, { recursive: true, force: true });
  cpSync(repo('examples'), home, { recursive: true });
  mkdirSync(installed, { recursive: true });
  writeFileSync(join(home, 'package.json'), '{ "type": "module" }');
  writeFileSync(
    join(home, 'tsconfig.json'),
    JSON.stringify({
      compilerOptions: {
        strict: true,
        noEmit: true,
        module: 'nodenext',
        jsx: 'react-jsx',
        types: [],
        skipLibCheck: true,
      },
      files: ['typed.ts'],
    }),
  );
  await run(installed, 'tar', 'xzf', await pack(home), '--strip-components=1');
  [browser, server] = await Promise.all([launch(), serve({ '/': home })]);
});
after(() => Promise.all([browser.close(), server.close()]));

async function built(name) {
  await build({ ...bare(join(home, name)), build: { minify: false, reportCompressedSize: false } });
  return openExample(browser, `${server.url}/${name}/dist/`, name);
}

async function closeQuiet(page) {
  assert.deepEqual(page.problems, []);
  await page.close();
}

test('the script-tag example shades a MapLibre 5 map', async () => {
  const page = await openExample(browser, `${server.url}/script-tag/`, 'script-tag', installed);
  await page.addScriptTag({ path: join(installed, 'www/lib/script/record.js') });
  assert.deepEqual(await page.evaluate('[maplibregl.getVersion()[0], typeof shadecast.record.still]'), [
    '5',
    'function',
  ]);
  await closeQuiet(page);
});

test('the Vite example, built with no configuration, has shade and a marker in the sun on MapLibre 6', async () => {
  const page = await built('vite-maplibre');
  await page.waitForFunction(() => document.title === '1 in sun');
  await closeQuiet(page);
});

test('the Leaflet example shades its map', async () => closeQuiet(await built('leaflet')));

test('the OpenLayers example shades its map through the adapter, and its marker answers a click', async () => {
  const page = await built('openlayers');
  // At zoom 11 a degree of longitude is 1,456 pixels, and one of latitude 2,146.
  await page.mouse.click(240 + 0.06 * 1456, 120 - 0.01 * 2146);
  await page.waitForFunction(() => document.title === 'In sun');
  await closeQuiet(page);
});

test("the React example survives strict mode's double mount in Vite's development server", async (t) => {
  const vite = await createServer({
    ...bare(join(home, 'react')),
    server: { host: '127.0.0.1', port: 0, watch: null, fs: { allow: [repo()] } },
  });
  t.after(() => vite.close());
  const page = await openExample(browser, (await vite.listen()).resolvedUrls.local[0], 'react');
  await page.getByRole('slider').fill('16');
  await shadowFalls(page, 'react', 1);
  assert.equal(await page.locator('canvas').count(), 1);
  await closeQuiet(page);
});

test('the Node example answers for a place', async () => {
  // The cone stands 4 km to the south, where it hides the December sun around noon.
  const tiles = coneTiles({ ...INNSBRUCK, lat: 47.24 });
  server.mount('/dem/', (request, response) => reply('image/png', tiles(...tileIn(request.url)))(request, response));
  const printed = await run(join(home, 'node'), process.execPath, 'main.js', `${server.url}/dem/{z}/{x}/{y}.png`);
  assert.match(printed, /^Elevation: 0 m\nSun from \S+T0[67]:\S+ to \S+T10:\S+\nSun from \S+T12:\S+ to \S+T15:\S+\n$/);
});

test('every entry imports on a server, and has types', async () => {
  const { exports } = JSON.parse(readFileSync(join(installed, 'package.json')));
  const entries = Object.keys(exports).filter((entry) => !entry.endsWith('.json'));
  const imports = entries
    .map((entry, index) => `import * as entry${index} from 'shadecast${entry.slice(1)}';`)
    .join('');
  const counts = `console.log([${entries.map((_, index) => `Object.keys(entry${index}).length > 0`)}].join());`;
  assert.equal(
    await run(home, process.execPath, '--input-type=module', '-e', imports + counts),
    `${entries.map(() => true)}\n`,
  );

  const misuse = `// @ts-expect-error\nnew entry${entries.indexOf('./maplibre')}.ShadeLayer().setOpacity(1).setDate('noon');`;
  writeFileSync(join(home, 'typed.ts'), `${imports}\n${misuse}`);
  assert.equal(await run(home, process.execPath, repo('node_modules/typescript/bin/tsc')), '');
});

test('what a page loads to show shade is at most 570 KB gzipped', async (t) => {
  const input = join(home, 'shade.js');
  writeFileSync(input, "import { ShadeLayer } from 'shadecast/maplibre'; new ShadeLayer().addTo(window.map);");
  const outDir = join(home, 'shade');
  await build({ ...bare(home), build: { outDir, assetsDir: '', rolldownOptions: { input } } });
  const size = (pattern) =>
    gzipSync(
      readFileSync(
        join(
          outDir,
          readdirSync(outDir).find((name) => pattern.test(name)),
        ),
      ),
      { level: 9 },
    ).length / 1000;
  const [script, wasm] = [size(/^shade-.*\.js$/), size(/^shadecast_bg-.*\.wasm$/)];
  t.diagnostic(`gzipped: ${script.toFixed(1)} KB of JavaScript and ${wasm.toFixed(1)} KB of wasm`);
  assert.ok(script + wasm <= 570, `${script + wasm} KB`);
});
