/** The page's terrains that workers are using. A loan outlasts the terrain's `free`. */

import { WebTerrain } from '../../wasm/shadecast.js';
import { stoppable } from '../core/stop.js';
import type { LentTerrain, RemoteTile, TileRequest } from '../rpc/terrains.js';

/** What a loan needs of a `Terrain`. */
export interface Lendable {
  readonly handle: WebTerrain;
}

export const isLendable = (member: unknown): member is Lendable =>
  (member as Partial<Lendable> | undefined)?.handle instanceof WebTerrain;

/** A terrain keeps its number from job to job, so that a worker finds its tiles again. */
const numbers = new WeakMap<Lendable, number>();
let count = 0;
const loans = new Map<number, { whole: WebTerrain; bare: WebTerrain; borrowers: number }>();

/** Returns what to tell the worker, and a function that ends the loan. */
export function lend(terrain: Lendable): [LentTerrain, () => void] {
  const lent = numbers.get(terrain) ?? count++;
  numbers.set(terrain, lent);
  const loan = loans.get(lent) ?? { whole: terrain.handle.share(), bare: terrain.handle.bare(), borrowers: 0 };
  loans.set(lent, loan);
  loan.borrowers++;
  const { whole, bare } = loan;
  const end = () => {
    if (--loan.borrowers > 0) return;
    loans.delete(lent);
    whole.free();
    bare.free();
  };
  return [{ lent, whole: whole.describe(), ...(!whole.isBare && { bare: bare.describe() }) }, end];
}

export function lentTile({ lent, of, tile }: TileRequest, signal: AbortSignal): Promise<RemoteTile> {
  return stoppable(signal, (stop) => loans.get(lent)![of].share().intoRemoteTile(tile, stop));
}
