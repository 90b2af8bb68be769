/** The blocks that a view needs, fetched nearest first and kept a while after they leave it. */

import { asError, type ShadecastError } from '../core/errors.js';
import type { Terrain } from '../terrain/terrain.js';
import { Block } from './block.js';

/** So many blocks are kept, counting those in view. */
const KEPT = 160;
const AT_ONCE = 4;

/** The shade layer reads the same tiles, and reports these errors itself. */
const TOLD_BY_SHADE: ShadecastError['code'][] = ['elevation-source', 'elevation-tile', 'buildings', 'trees'];

export class Blocks {
  /** In the order in which they were last wanted. A block of an earlier terrain shows until its successor has come. */
  readonly #held = new Map<number, { block: Block; terrain: Terrain }>();
  readonly #coming = new Map<number, AbortController>();
  readonly #failed = new Set<number>();
  #terrain?: Terrain;
  #wanted: number[] = [];
  /** The message of the last error that was reported. */
  #told?: string;

  constructor(
    private readonly changed: () => void,
    private readonly report: (error: Error) => void,
  ) {}

  get loading(): boolean {
    return this.#coming.size > 0;
  }

  /** Those that are wanted and have something to show, by their keys. */
  get shown(): Map<number, Block> {
    const blocks = this.#wanted.map((key) => [key, this.#held.get(key)?.block] as const);
    return new Map(blocks.filter((entry): entry is [number, Block] => !!entry[1]?.things.length));
  }

  want(terrain: Terrain | undefined, keys: number[]): void {
    const isOther = terrain !== this.#terrain;
    [this.#terrain, this.#wanted] = [terrain, keys];
    if (isOther) this.#failed.clear();
    for (const [key, cancel] of this.#coming) {
      if (!isOther && keys.includes(key)) continue;
      this.#coming.delete(key);
      cancel.abort();
    }
    for (const key of keys) {
      const held = this.#held.get(key);
      if (held && this.#held.delete(key)) this.#held.set(key, held);
    }
    for (const [key, held] of this.#held) {
      if (!keys.includes(key) && (this.#held.size > KEPT || held.terrain !== terrain)) this.#held.delete(key);
    }
    this.#fetch();
  }

  /** Lets those that have failed be asked for again. */
  forgive(): void {
    this.#failed.clear();
  }

  /** Many blocks fail for one reason, which is told once. */
  #tell(error: ShadecastError): void {
    if (error.message === this.#told || TOLD_BY_SHADE.includes(error.code)) return;
    this.#told = error.message;
    this.report(error);
  }

  #fetch(): void {
    const terrain = this.#terrain;
    const isMissing = (key: number) =>
      this.#held.get(key)?.terrain !== terrain && !this.#coming.has(key) && !this.#failed.has(key);
    for (const key of terrain ? this.#wanted.filter(isMissing).slice(0, AT_ONCE - this.#coming.size) : []) {
      const cancel = new AbortController();
      this.#coming.set(key, cancel);
      void Block.of(terrain!, key, cancel.signal)
        .catch((error: unknown) => void (cancel.signal.aborted || this.#tell(asError(error))))
        .then((block) => {
          if (cancel.signal.aborted) return;
          this.#coming.delete(key);
          this.#held.delete(key);
          if (block) this.#held.set(key, { block, terrain: terrain! });
          else this.#failed.add(key);
          this.#fetch();
          this.changed();
        });
    }
  }
}
