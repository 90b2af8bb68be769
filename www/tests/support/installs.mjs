/** Installing the npm and Python packages as their users do, in a folder outside the checkout. */

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { checkOfflineServer } from './app.mjs';
import { openExample, run } from './examples.mjs';
import { repo } from './folders.mjs';
import { serve } from './server.mjs';

export async function installPackage(t, browser, project, from) {
  cpSync(repo('examples/vite-maplibre'), project, { recursive: true });
  await run(project, 'npm', 'install', `shadecast@${from}`);
  await run(project, 'npm', 'run', 'build', '--', '--base=./');
  const server = await serve({ '/': join(project, 'dist') });
  t.after(() => server.close());
  const page = await openExample(browser, server.url, basename(project));
  assert.deepEqual(page.problems, []);
  await page.close();
}

/** Returns the folder of the installed package. */
export async function installPython(browser, project, from) {
  const isWindows = process.platform === 'win32';
  const program = (name) => join(project, 'venv', isWindows ? 'Scripts' : 'bin', name);
  cpSync(repo('examples/python'), project, { recursive: true });
  await run(project, isWindows ? 'python' : 'python3', '-m', 'venv', 'venv');
  await run(project, program('pip'), 'install', '--no-compile', from);
  const table = await run(project, program('python'), '-I', 'catchment.py');
  assert.equal(table.match(/^2026-\d\d-01 +\d{2,3}\.\d/gm).length, 12, table);
  const files = await run(project, program('pip'), 'show', '--files', 'shadecast');
  for (const file of ['map.js', 'map.css', 'shadecast.wasm', 'py.typed', '_native.pyi'])
    assert.ok(files.includes(file));
  await checkOfflineServer(browser, program('shadecast'));
  return join(/^Location: (.*?)\r?$/m.exec(files)[1], 'shadecast');
}
