/** Errors in plain words, by their codes. */

import type { Fault, ShadecastError } from 'shadecast';

const ANOTHER = 'Choose another elevation under Map.';

const FAULTS: Record<Fault, string> = {
  offline: 'It needs the internet, and this map is offline.',
  unreachable: 'Its server cannot be reached. Check your connection.',
  timeout: 'Its server does not answer. Check your connection, or wait a while.',
  refused: `Its server refuses, perhaps because a key has run out. ${ANOTHER}`,
  busy: 'Its server is too busy. Wait a minute.',
  server: 'Its server has a problem. Wait a while.',
  missing: `There is nothing at its address. ${ANOTHER}`,
};

export const labelsOf = (error: unknown): Pick<ShadecastError, 'code' | 'fault'> =>
  error instanceof Error ? (error as ShadecastError) : {};

/** Why elevation did not load, and what to do about it. */
export function elevationAdvice(error: unknown): string {
  const { fault } = labelsOf(error);
  if (!fault) return `What its server sends cannot be read. ${ANOTHER}`;
  return FAULTS[navigator.onLine ? fault : 'offline'];
}
