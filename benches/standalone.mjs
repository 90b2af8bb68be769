import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildPage, output, repo } from '../www/tests/support/index.mjs';

/**
 * Packs `copies` into a folder that runs without this checkout or Node, and runs its `run.py` with the program's
 * arguments. With `--pack` it only says where the folder is.
 */
export function runPacked(name, copies) {
  const folder = output('bench', name);
  rmSync(folder, { recursive: true, force: true });
  const filter = (path) => !/\.(map|ts)$|-dev\./.test(path);
  for (const [to, from] of Object.entries(copies)) cpSync(from, join(folder, to), { recursive: true, filter });
  if (process.argv.includes('--pack')) console.log(`Copy ${folder} anywhere, and run \`python3 run.py\` in it.`);
  else execFileSync('python3', [join(folder, 'run.py'), ...process.argv.slice(2)], { stdio: 'inherit' });
}

/** The same for a benchmark's `page.js` and its `data`. */
export async function runStandalone(name, data) {
  const [page, library] = [await buildPage(`benches/${name}/page.js`), 'node_modules/maplibre-gl/dist'];
  runPacked(name, { '.': page, ...data, [library]: repo(library), 'run.py': repo('benches/standalone.py') });
}
