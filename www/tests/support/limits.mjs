import assert from 'node:assert/strict';

/**
 * Asserts that an error, without its sign, is within a limit. A limit belongs just above what is achieved, which is
 * printed if `SHADECAST_SHOW_LIMITS` is set.
 */
export function assertWithin(error, limit, what) {
  const line = `${what}: ${Math.abs(error)}, with a limit of ${limit}`;
  if (process.env.SHADECAST_SHOW_LIMITS) console.log(line);
  assert.ok(Math.abs(error) <= limit, line);
}

/** The largest difference between the members of two lists. */
export function largestDifference(ours, theirs) {
  assert.equal(ours.length, theirs.length);
  return Array.from(ours).reduce((largest, value, index) => Math.max(largest, Math.abs(value - theirs[index])), 0);
}
