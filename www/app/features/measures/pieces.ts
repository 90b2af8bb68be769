/** A measure in world-anchored pieces: each first rough and then exact, or on a quick GPU exact at once, and kept across pans. */

import { MercatorCoordinate } from 'maplibre-gl';
import { sunRaster, type Assumption, type Terrain } from 'shadecast';
import { cellsBetween, PIECE_SIDE } from '../../kit/map/grid';
import type { Position } from '../../kit/map/position';
import { frugalZoom } from '../../model/question/frugal';
import type { Question } from '../../model/question/measure';
import { NO_SUN } from './shown';

export interface Tile {
  z: number;
  x: number;
  y: number;
}

/** A square of values, row by row. */
export interface Piece {
  side: number;
  values: Float32Array;
  final: boolean;
  warnings: string[];
  assumptions?: Assumption[];
}

/** A rough piece has a sixteenth of the cells, on terrain as much coarser. */
const ROUGH_ZOOMS = 2;

/** 64 MiB of final pieces. */
const MAX_KEPT = 64;

/** The pieces made at once: as many as the package has workers. */
const AT_ONCE = Math.min(Math.max(navigator.hardwareConcurrency - 1, 2), 4);

/** No rough piece is worth showing for so few milliseconds. */
const QUICK_MS = 400;

/** Whether a GPU has made the latest exact piece within that time, the wait for its tiles included. */
let isGpuQuick = false;

const keyOf = ({ z, x, y }: Tile) => `${z}/${x}/${y}`;

export class Pieces {
  /** The pieces by their tiles, the least recently used first. */
  readonly #made = new Map<string, Piece>();
  /** The tiles in view, each with those who wait for its first piece. */
  readonly #wanted = new Map<string, { tile: Tile; waiting: ((piece: Piece) => void)[] }>();
  readonly #running = new Map<string, AbortController>();

  constructor(
    private readonly terrain: Terrain,
    private readonly question: Question,
    private readonly band: number,
    private readonly hear: { made(tile: Tile, piece: Piece): void; failed(error: unknown): void },
  ) {}

  /** Adds a tile to those in view. Resolves with the best piece that there is, or with the first to be made. */
  want(tile: Tile): Promise<Piece> {
    const key = keyOf(tile);
    const made = this.#made.get(keyOf(tile));
    const entry = this.#wanted.get(key) ?? { tile, waiting: [] };
    this.#wanted.set(key, entry);
    if (made) this.#keep(key, made);
    // The other tiles of this frame should be known before one is chosen.
    setTimeout(() => this.#work());
    return made ? Promise.resolve(made) : new Promise((resolve) => entry.waiting.push(resolve));
  }

  /** The tile has left the view before it had a piece. */
  drop(tile: Tile): void {
    this.#wanted.delete(keyOf(tile));
  }

  /** The view has changed: of the tiles that have a piece, only those that are asked for again are still wanted. */
  forgetView(): void {
    for (const [key, { waiting }] of this.#wanted) if (waiting.length === 0) this.#wanted.delete(key);
  }

  /** Cancels all work. Whoever still waits gets unknown ground. */
  stop(): void {
    for (const { waiting } of this.#wanted.values()) waiting.forEach((resolve) => resolve(unknown(false)));
    this.#wanted.clear();
    this.#work();
  }

  /** The piece of each tile in view, where it has one. */
  get inView(): (Piece | undefined)[] {
    return [...this.#wanted.keys()].map((key) => this.#made.get(key));
  }

  valueAt(position: Position): { value: number; final: boolean } | undefined {
    const at = MercatorCoordinate.fromLngLat(position);
    const [x, y] = [at.x - Math.floor(at.x), at.y];
    const zooms = new Set([...this.#wanted.values()].map(({ tile }) => tile.z));
    for (const z of [...zooms].sort((a, b) => b - a)) {
      const piece = this.#made.get(keyOf({ z, x: Math.floor(x * 2 ** z), y: Math.floor(y * 2 ** z) }));
      if (!piece) continue;
      const cell = (along: number) => Math.floor(along * 2 ** z * piece.side) % piece.side;
      return { value: piece.values[cell(y) * piece.side + cell(x)]!, final: piece.final };
    }
    return undefined;
  }

  /** All rough pieces come before any exact one. The map asks for its tiles from the middle out. */
  #work(): void {
    for (const [key, job] of this.#running) if (!this.#wanted.has(key)) job.abort();
    const idle = [...this.#wanted].filter(([key]) => !this.#running.has(key) && !this.#made.get(key)?.final);
    const rough = idle.filter(([key]) => !isGpuQuick && !this.#made.has(key));
    // A rough piece is quick, and does not wait for exact ones to end.
    const busy = [...this.#running.keys()].filter((key) => rough.length === 0 || !this.#made.has(key)).length;
    for (const [key, { tile }] of (rough.length > 0 ? rough : idle).slice(0, Math.max(AT_ONCE - busy, 0))) {
      void this.#run(key, tile);
    }
  }

  async #run(key: string, tile: Tile): Promise<void> {
    const job = new AbortController();
    this.#running.set(key, job);
    const piece = await this.#make(tile, isGpuQuick || this.#made.has(key), job.signal).catch((error: unknown) => {
      if (job.signal.aborted) return undefined;
      this.hear.failed(error);
      return unknown(true);
    });
    this.#running.delete(key);
    if (piece) {
      this.#keep(key, piece);
      this.hear.made(tile, piece);
      for (const resolve of this.#wanted.get(key)?.waiting.splice(0) ?? []) resolve(piece);
    }
    this.#work();
  }

  async #make({ z, x, y }: Tile, final: boolean, signal: AbortSignal): Promise<Piece> {
    const side = final ? PIECE_SIDE : PIECE_SIDE >> ROUGH_ZOOMS;
    const cells = cellsBetween(
      [x, y, x + 1, y + 1].map((edge) => edge / 2 ** z),
      side * 2 ** z,
    );
    const frugal = frugalZoom(this.terrain, cells);
    const effort = final
      ? { zoom: frugal.zoom }
      : { rough: true, zoom: Math.max(z + 1 - ROUGH_ZOOMS, 0), backend: 'cpu' as const };
    const start = performance.now();
    const raster = await sunRaster(this.terrain, { ...this.question, ...cells, ...effort }, { signal });
    if (final) isGpuQuick = raster.backend === 'gpu' && performance.now() - start < QUICK_MS;
    const { bands, assumptions, zoom } = raster;
    const { values } = bands[this.band]!;
    if (this.question.measure === 'light' && values.some(Number.isNaN)) {
      // Times are missing both on unknown ground and without sun. Any moment's shade tells the two apart.
      const { above, heightFrom } = this.question;
      const moment = { ...cells, above, heightFrom, zoom, date: new Date(0), rough: true };
      const ground = await sunRaster(this.terrain, { ...moment, backend: 'cpu' }, { signal });
      ground.values.forEach((known, cell) => isNaN(values[cell]!) && !isNaN(known) && (values[cell] = NO_SUN));
    }
    const warnings = final ? [...raster.warnings.map(withOwnRemedy), ...frugal.warnings] : [];
    return { side, values, final, warnings, assumptions };
  }

  #keep(key: string, piece: Piece): void {
    this.#made.delete(key);
    this.#made.set(key, piece);
    const spare = [...this.#made.keys()].filter((other) => !this.#wanted.has(other));
    for (const oldest of spare.slice(0, Math.max(this.#made.size - MAX_KEPT, 0))) this.#made.delete(oldest);
  }
}

/** The library's remedy is a finer terrain zoom. On the map that zoom follows the view, so the remedy is to zoom in. */
const withOwnRemedy = (warning: string) => warning.replace(/give zoom \d+.*/, 'zoom the map in');

const unknown = (final: boolean): Piece => ({ side: 1, values: Float32Array.of(NaN), final, warnings: [] });
