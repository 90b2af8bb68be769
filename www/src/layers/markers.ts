import type {
  Heading,
  MarkerCounts,
  MarkerHit,
  MarkerState as SunState,
  ScreenPoint,
  WebLiveView,
  WebMarkers,
} from '../../wasm/shadecast.js';
import { asError } from '../core/errors.js';
import { run } from '../threads/run.js';
import { Emitter } from './emitter.js';
import type { LngLat } from '../core/lng-lat.js';
import { checkPoints, PointLoader, type MarkerPoints } from '../core/marker-points.js';
import { symbolsOf, type MarkerLegend, type MarkerStyle, type Symbols } from './marker-style.js';
import type { Companion, Shade } from './shade.js';
import { timeOf } from '../core/sun.js';

export type { MarkerCounts, ScreenPoint, SunState };

export type MarkerFilter = 'all' | 'sun' | 'shade';

export interface MarkerOptions extends MarkerStyle {
  points?: MarkerPoints;
  filter?: MarkerFilter;
  /** Opaque marks of 14 px or more, outlined in black and white. */
  highContrast?: boolean;
  /** `false` for plain pins, which look the same in sun and shade and at every zoom. */
  sunState?: boolean;
}

export interface MarkerEvents {
  /** The pointer has moved over a marker, or off it: then `index` is `null`. */
  hover: ScreenPoint & { index: number | null; state: SunState };
  click: ScreenPoint & { index: number; state: SunState };
  /** The markers in view, whatever the filter. */
  count: MarkerCounts;
}

interface Pick extends ScreenPoint {
  tolerance: number;
  resolve(hit: MarkerHit): void;
}

const FILTERS = { all: undefined, sun: true, shade: false };
const HEADINGS = ['left', 'right', 'up', 'down'];
const NOTHING: MarkerHit = { index: null, state: 'unknown' };

/** Among fewer markers, a search that looks at each takes a millisecond or two. */
const WORTH_AN_INDEX = 500_000;
/** `MAX_UNINDEXED` of `render/markers/pick.rs`. */
const PICKED_BY_INDEX = 4_000_000;

/** A frame spends so many milliseconds on taking in a large set. */
const SLICE = 12;

/** Markers that a shade layer lights, whatever the map. */
export abstract class Markers extends Emitter<MarkerEvents> {
  #points: MarkerPoints = { lng: [], lat: [] };
  #style: MarkerStyle = {};
  #symbols!: Symbols;
  #filter: MarkerFilter = 'all';
  #highContrast = false;
  #sunState: boolean;
  #highlight: number | null = null;
  #hovered: number | null = null;
  #selection = new Uint32Array();
  #given?: { states: Uint8Array; time: number };
  #counts: MarkerCounts = { sun: 0, shade: 0, unknown: 0 };

  #loader?: PointLoader;
  /** The points in the wasm module, and the symbols that they have there. */
  #loaded?: {
    handle: WebMarkers;
    symbols?: Symbols;
    selection?: Uint32Array;
    states?: Uint8Array;
    indexing?: AbortController;
  };
  #picks: Pick[] = [];
  /** Where the pointer is, and whether a pick for it is under way. */
  #pointer: { at?: ScreenPoint; busy: boolean } = { busy: false };
  #poll = 0;

  readonly #companion: Companion & { loading: boolean } = {
    loading: false,
    hasMarkers: () => this.count > 0,
    prepare: (live) => {
      const loader = (this.#loader ??= new PointLoader(this.#points));
      if (loader.isBusy) loader.load(SLICE);
      else this.#handle().prepare(live);
      this.#companion.loading = !loader.handle.isShown;
      if (this.#companion.loading) this.shade.repaint();
      else this.#tally(live);
    },
    detach: () => this.#loaded?.handle.detach(),
  };

  constructor(
    readonly shade: Shade,
    options: MarkerOptions,
  ) {
    super();
    const { points = this.#points, filter = 'all', highContrast = false, sunState = true } = options;
    this.#sunState = sunState;
    this.setPoints(points, options).setFilter(filter).setHighContrast(highContrast);
  }

  /** With those that are dropped. */
  get count(): number {
    return this.#points.lng.length;
  }

  /** How many have NaN or impossible coordinates, and are not drawn. It is known once the layer has been drawn. */
  get dropped(): number {
    return this.shade.guard(() => (this.#handle(), this.#loader?.dropped)) ?? 0;
  }

  /** As of the last `count` event. */
  get counts(): MarkerCounts {
    return this.#counts;
  }

  get legend(): MarkerLegend {
    return this.#symbols.legend;
  }

  /** Replaces the markers. The selection, the highlight, given states and styles by category or number go with the old ones. */
  setPoints(points: MarkerPoints, style: MarkerStyle = {}): this {
    checkPoints(points);
    const kept = Object.entries(this.#style).filter(([, scale]) => typeof scale !== 'object');
    this.#restyle(Object.fromEntries(kept), style, points.lng.length);
    this.#unload();
    [this.#points, this.#selection, this.#highlight, this.#hovered] = [points, new Uint32Array(), null, null];
    return this.setStates(null);
  }

  /** Changes the parts that are given. */
  setStyle(style: MarkerStyle): this {
    this.#restyle(this.#style, style, this.count);
    return this.#changed();
  }

  setFilter(filter: MarkerFilter): this {
    if (!(filter in FILTERS)) throw new RangeError(`The filter must be 'all', 'sun' or 'shade', but is ${filter}.`);
    this.#filter = filter;
    return this.#changed();
  }

  /**
   * Shows, counts and filters by these codes of `sunStates`, one a marker, which do not depend on the view. They hold
   * while the shade layer shows `date`. `null` returns to the states that the view's own terrain gives.
   */
  setStates(states: Uint8Array | null, date = this.shade.date): this {
    if (states && states.length !== this.count) {
      throw new RangeError(`There are ${this.count} markers but ${states.length} states.`);
    }
    this.#given = states ? { states, time: timeOf(date) } : undefined;
    return this.#changed();
  }

  setHighContrast(on: boolean): this {
    this.#highContrast = on;
    return this.#changed();
  }

  /** Enlarges one marker, while the pointer is over no other. */
  setHighlight(index: number | null): this {
    this.#highlight = index;
    return this.#changed();
  }

  /** Outlines these markers and dims the others. */
  setSelection(indices: ArrayLike<number>): this {
    this.#selection = Uint32Array.from(indices);
    return this.#changed();
  }

  position(index: number): LngLat {
    return { lng: this.#points.lng[index] ?? NaN, lat: this.#points.lat[index] ?? NaN };
  }

  /** Where a marker was last drawn, on 3D terrain too; `null` if it is hidden or filtered out. */
  screenPoint(index: number): ScreenPoint | null {
    return this.#ask((handle, live) => handle.locate(live, index)) ?? null;
  }

  /** A marker's state as last drawn. This waits for the GPU; events carry the state without waiting. */
  sunState(index: number): SunState {
    return this.#ask((handle, live) => handle.state(live, index)) ?? 'unknown';
  }

  /** The marker drawn on top at a point, or else one within `tolerance` CSS pixels of it. */
  async pick(x: number, y: number, tolerance = 0): Promise<number | null> {
    return (await this.#pick({ x, y }, tolerance)).index;
  }

  /** The markers that pass the filter and whose centres lie in a polygon of CSS pixels, covered ones too. */
  within(polygon: [x: number, y: number][]): Uint32Array {
    this.#index();
    return this.#ask((handle, live) => handle.within(live, Float64Array.from(polygon.flat()))) ?? new Uint32Array();
  }

  /** The next marker in view in a direction; from `null`, the one nearest to the middle. */
  neighbour(index: number | null, heading: Heading): number | null {
    if (!HEADINGS.includes(heading))
      throw new RangeError(`The direction is one of ${HEADINGS.join(', ')}, not ${heading}.`);
    this.#index();
    return this.#ask((handle, live) => handle.neighbour(live, index, heading)) ?? null;
  }

  /** @internal The map's zoom, counted in 512 px tiles. */
  protected abstract zoom(): number;

  /** @internal The layer has a map. */
  protected start(): void {
    this.shade.companions.add(this.#companion);
    this.#changed();
  }

  /** @internal */
  protected stop(): void {
    this.shade.companions.delete(this.#companion);
    this.#unload();
    cancelAnimationFrame(this.#poll);
    this.#poll = 0;
    this.#hovered = null;
    this.#changed();
  }

  /** @internal Draws into the framebuffer that is bound. */
  paint(): void {
    if (this.#loaded) this.#ask((handle, live) => handle.paint(live));
  }

  /** @internal The pointer has moved, or has left the map. Only its newest place is picked. */
  protected async hover(at?: ScreenPoint): Promise<void> {
    this.#pointer.at = at;
    if (this.#pointer.busy) return;
    this.#pointer.busy = true;
    const hit = at && this.#loaded && this.count > 0 ? await this.#pick(at, 3) : NOTHING;
    this.#pointer.busy = false;
    if (hit.index !== null || this.#hovered !== null) this.emit('hover', { x: at?.x ?? 0, y: at?.y ?? 0, ...hit });
    if (hit.index !== this.#hovered) this.#changed();
    this.#hovered = hit.index;
    if (this.#pointer.at !== at) void this.hover(this.#pointer.at);
  }

  /** @internal */
  protected async click({ x, y }: ScreenPoint): Promise<void> {
    if (!this.hasListener('click')) return;
    const { index, state } = await this.#pick({ x, y }, matchMedia('(pointer: coarse)').matches ? 12 : 3);
    if (index !== null) this.emit('click', { index, state, x, y });
  }

  #restyle(base: MarkerStyle, changes: MarkerStyle, count: number): void {
    const { color = base.color, size = base.size, shape = base.shape, opacity = base.opacity ?? 1 } = changes;
    if (!(opacity >= 0 && opacity <= 1)) throw new RangeError(`The opacity must lie from 0 to 1, but is ${opacity}.`);
    const style = { color, size, shape, opacity };
    if (base !== this.#style || changes.color || changes.size || changes.shape) this.#symbols = symbolsOf(style, count);
    this.#style = style;
  }

  /** The markers in the wasm module, brought up to date. */
  #handle(): WebMarkers {
    const loaded = (this.#loaded ??= { handle: (this.#loader ??= new PointLoader(this.#points)).load().handle });
    const { palette, colors, sizes, shapes } = this.#symbols;
    if (loaded.symbols !== this.#symbols) loaded.handle.restyle(palette, colors, sizes, shapes);
    if (loaded.selection !== this.#selection) loaded.handle.select(this.#selection);
    const states = this.#given?.time === this.shade.date.getTime() ? this.#given.states : undefined;
    if (loaded.states !== states) loaded.handle.overrule(states ?? new Uint8Array());
    [loaded.symbols, loaded.selection, loaded.states] = [this.#symbols, this.#selection, states];

    // Half the size for a continent, the given size for a valley, and half as large again for a street.
    const scale = this.#sunState ? Math.min(Math.max(2 ** ((this.zoom() - 12) / 8), 0.5), 1.5) : 1;
    const [opacity, highlight] = [this.#style.opacity ?? 1, this.#hovered ?? this.#highlight];
    loaded.handle.setLook(scale, opacity, FILTERS[this.#filter], this.#sunState, this.#highContrast, highlight);
    return loaded.handle;
  }

  #ask<Result>(question: (handle: WebMarkers, live: WebLiveView) => Result): Result | undefined {
    if (!this.shade.companions.has(this.#companion)) return undefined;
    return this.shade.guard((live) => question(this.#handle(), live));
  }

  /** Has a worker build the k-d tree of a large set. Until that arrives, or if it fails, searches look at each marker. */
  #index(): void {
    const loaded = this.#loaded;
    if (!loaded || loaded.indexing || this.count < WORTH_AN_INDEX) return;
    const { signal } = (loaded.indexing = new AbortController());
    const { lng, lat, height } = this.#points;
    run('markerIndex', { lng, lat, height }, { signal, fileSize: 16 * this.count })
      .then((index) => signal.aborted || loaded.handle.adoptIndex(index))
      .catch((error: unknown) => signal.aborted || this.shade.report(asError(error)));
  }

  #unload(): void {
    this.#loaded?.indexing?.abort();
    this.#loader?.handle.free();
    this.#loader = this.#loaded = undefined;
    for (const pick of this.#picks.splice(0)) pick.resolve(NOTHING);
  }

  #changed(): this {
    this.shade.repaint();
    return this;
  }

  #pick({ x, y }: ScreenPoint, tolerance: number): Promise<MarkerHit> {
    if (this.count > PICKED_BY_INDEX) this.#index();
    this.#pollSoon();
    return new Promise((resolve) => this.#picks.push({ x, y, tolerance, resolve }));
  }

  #tally(live: WebLiveView): void {
    if (!this.#sunState) return;
    const counts = this.#loaded?.handle.tally(live);
    if (this.#loaded?.handle.isCounting) this.#pollSoon();
    if (!counts) return;
    if (JSON.stringify(counts) !== JSON.stringify(this.#counts)) this.emit('count', counts);
    this.#counts = counts;
  }

  /** Answers come from the GPU some frames later. Fetching them, one pick a frame, does not redraw the map. */
  #pollSoon(): void {
    this.#poll ||= requestAnimationFrame(() => {
      this.#poll = 0;
      const [pick] = this.#picks;
      const awaited = this.#ask((handle, live) => {
        this.#tally(live);
        const found = pick && handle.pick(live, pick.x, pick.y, pick.tolerance);
        if (found) this.#picks.shift()?.resolve(found);
        return this.#picks.length > 0;
      });
      if (awaited) this.#pollSoon();
      else for (const unanswered of this.#picks.splice(0)) unanswered.resolve(NOTHING);
    });
  }
}
