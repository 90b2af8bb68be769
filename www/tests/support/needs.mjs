/**
 * What a test needs beside Node. `cargo xtask test` looks for each program, and names those that this machine lacks in
 * `SHADECAST_LACKING`. A test that declares such a need is reported as skipped.
 */

import assert from 'node:assert/strict';
import { relative } from 'node:path';
import * as runner from 'node:test';

const KNOWN = ['Chromium', 'Firefox', 'FFmpeg', 'GDAL', 'Python', 'SHADECAST_SHARED'];

const lacking = [
  ...(process.env.SHADECAST_LACKING?.split(',') ?? []),
  ...(process.env.SHADECAST_SHARED ? [] : ['SHADECAST_SHARED']),
];

/** The options of a test or a suite that has these needs. */
export function needs(...names) {
  for (const name of names) assert.ok(KNOWN.includes(name), `"${name}" is none of the needs ${KNOWN.join(', ')}`);
  const unmet = names.filter((name) => lacking.includes(name));
  return { skip: unmet.length > 0 && `needs ${unmet.join(' and ')}` };
}

/** For a test that reads the reference material. */
export const needsShared = needs('SHADECAST_SHARED');

/** The functions of `node:test` for a file whose hooks and tests all have these needs. Without them, they do nothing. */
export function needing(...names) {
  const options = needs(...names);
  if (!options.skip) return runner;
  runner.test(relative(process.cwd(), process.argv[1]), options);
  const nothing = () => {};
  return { test: nothing, describe: nothing, before: nothing, beforeEach: nothing, after: nothing, afterEach: nothing };
}
