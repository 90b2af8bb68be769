/** A worker's copies of the terrains that the page has lent it. */

import type { WebTerrain } from '../../wasm/shadecast_answers.js';
import { answers } from '../core/answers.js';
import { remoteTerrain, type LentTerrain, type RemoteTile, type TileRequest } from '../rpc/terrains.js';

/** So many terrains keep their tiles here between jobs, 64 MiB each at most. */
const MAX_COPIES = 2;

export class BorrowedTerrains {
  /** By the number of the loan, in the order of their last use. */
  readonly #copies = new Map<number, WebTerrain>();

  constructor(private readonly askPage: (request: TileRequest, signal: AbortSignal) => Promise<RemoteTile>) {}

  /** A handle for one job, which must free it. */
  open(terrain: LentTerrain): WebTerrain {
    const copy = this.#copies.get(terrain.lent) ?? this.#copyOf(terrain);
    this.#copies.delete(terrain.lent);
    this.#copies.set(terrain.lent, copy);
    for (const [lent, oldest] of [...this.#copies].slice(0, -MAX_COPIES)) {
      this.#copies.delete(lent);
      oldest.free();
    }
    return copy.share();
  }

  #copyOf({ lent, whole, bare }: LentTerrain): WebTerrain {
    const copy = (of: TileRequest['of'], description: LentTerrain['whole'], ground?: WebTerrain) =>
      remoteTerrain(answers().WebTerrain, description, (tile, signal) => this.askPage({ lent, of, tile }, signal), {
        bare: ground,
      });
    return copy('whole', whole, bare && copy('bare', bare));
  }
}
