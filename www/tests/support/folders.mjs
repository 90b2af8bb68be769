import { mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A path in the repository. */
export const repo = (...parts) => resolve(fileURLToPath(new URL('../../..', import.meta.url)), ...parts);

/** A path in the reference material that `SHADECAST_SHARED` names. */
export const shared = (...parts) => repo(process.env.SHADECAST_SHARED ?? 'SHADECAST_SHARED-is-not-set', ...parts);

/** A path under `test-output/`, whose folder exists. */
export function output(...parts) {
  const path = repo('test-output', ...parts);
  mkdirSync(dirname(path), { recursive: true });
  return path;
}
