import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

/** The reader of IFC is larger than all the rest, and few need it. */
const WHEN_USED = /ifc-lite/;

/** Builds `sw.js` for the app in a folder. It lists the app's files, so any change to them is a new service worker. */
export async function buildServiceWorker(folder: string): Promise<void> {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(join(folder, path)).isFile() && !['config.json', 'sw.js'].includes(path))
    .map((path) => path.replaceAll('\\', '/'))
    .sort();
  // The name of an asset holds the hash of its contents.
  const revisionOf = (path: string) =>
    path.startsWith('assets/')
      ? null
      : createHash('sha256')
          .update(readFileSync(join(folder, path)))
          .digest('hex')
          .slice(0, 12);
  const files = {
    atOnce: paths.filter((path) => !WHEN_USED.test(path)).map((url) => ({ url, revision: revisionOf(url) })),
    whenUsed: paths.filter((path) => WHEN_USED.test(path)),
  };
  await build({
    input: fileURLToPath(new URL('service/worker.ts', import.meta.url)),
    transform: { define: { FILES: JSON.stringify(files), 'process.env.NODE_ENV': '"production"' } },
    output: { file: join(folder, 'sw.js'), format: 'iife', minify: true },
  });
}
