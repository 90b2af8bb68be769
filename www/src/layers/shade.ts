import type { WebCamera, WebLiveView } from '../../wasm/shadecast.js';
import { parseColor, type Rgba } from './color.js';
import { Emitter } from './emitter.js';
import { checkPeriod, StepsPerFrame, type HoursPeriod, type HoursScale, type Steps } from './hours.js';
import type { LngLat } from '../core/lng-lat.js';
import { checkBody, type Body } from '../core/moon.js';
import { timeOf } from '../core/sun.js';
import { Terrain, type ElevationSource } from '../terrain/terrain.js';
import { asError, type ShadecastError } from '../core/errors.js';
import { init, wasm } from '../core/wasm.js';

/** Whether the layer draws the ground itself, for a map without a basemap, and in which tones. */
export type Relief = false | 'light' | 'dark';

/** `'natural'` lights slopes by their shape, warms a low sun and adds haze. `'plain'` is shade in one flat colour. */
export type Look = 'plain' | 'natural';

export type ShadeSource = ElevationSource | Terrain | Promise<Terrain>;

export interface ShadeOptions {
  /** `'aws'` if absent. */
  source?: ShadeSource;
  /** Now if absent. */
  date?: Date;
  /** Any CSS colour. */
  color?: string;
  /** From 0 to 1. */
  opacity?: number;
  relief?: Relief;
  /** `'plain'` if absent. */
  look?: Look;
  /** What casts the shadows: `'sun'` if absent. Hours are always the sun's. */
  body?: Body;
  /** The most pixels shaded for each CSS pixel, along each side: 1 if absent, `Infinity` for full retina. */
  maxPixelRatio?: number;
  /** Shows hours of sun instead of one moment's shade. */
  hours?: HoursPeriod | null;
}

/** The tiles of the present view. */
export interface ShadeProgress {
  loaded: number;
  total: number;
  /** Their ground is hatched, and the shadows that it would cast are missing. */
  failed: number;
  /** In the hours mode, the share of the period that has been added up. */
  hours?: number;
}

export interface ShadeEvents {
  /** The newest state is drawn, and no tile is on its way. */
  idle: ShadeProgress;
  progress: ShadeProgress;
  /** A source's first shade is drawn, perhaps from coarse tiles. */
  shaded: ShadeProgress;
  /** A source, a tile or the GPU failed. Without a listener it goes to the console. */
  error: { error: ShadecastError };
}

/** What draws in a shade layer's context, after it and with its light. */
export interface Companion {
  /** Tells the live view what it must know before a frame is shaded. */
  before?(live: WebLiveView): void;
  /** Markers need the light on ground just outside the view too. */
  hasMarkers?(): boolean;
  /** Does its offscreen work for a frame. */
  prepare(live: WebLiveView): void;
  /** Its GL objects must go. */
  detach(): void;
  /** Whether it waits for something that belongs in the picture. */
  readonly loading?: boolean;
}

/** A shade layer, whatever the map. A map's own class lends it a context and calls it in each frame. */
export abstract class Shade extends Emitter<ShadeEvents> {
  /** @internal */
  readonly companions = new Set<Companion>();
  /** @internal Exists while the layer is on a map and the wasm module is loaded. */
  live?: WebLiveView;

  #source: ShadeSource = 'aws';
  #terrain?: Terrain;
  /** Whether `#terrain` was opened here, and so is freed here. */
  #owned = false;
  /** A token of the latest opening of a source while that is under way. An earlier opening sees that it is overtaken. */
  #opening?: object;
  #time = 0;
  #color: Rgba = [0, 0, 0, 1];
  #opacity = 0;
  #relief: Relief = false;
  #look: Look = 'plain';
  #body: Body = 'sun';
  #maxPixelRatio = 1;
  #period?: Steps;
  #stepsPerFrame = new StepsPerFrame();

  #started = false;
  #gl?: WebGL2RenderingContext;
  /** What stops the layer from drawing. */
  #failure?: Error;
  /** GL work has thrown, and is not tried again in every frame. */
  #broken = false;
  #lastTileError?: string;
  #announced = { progress: '', revision: -1, idle: false, shaded: false };
  #waiters: { resolve(): void; reject(error: Error): void }[] = [];

  constructor(options: ShadeOptions) {
    super();
    const { source = 'aws', date = new Date(), color = '#141a45', opacity = 0.55 } = options;
    const { relief = false, maxPixelRatio = 1, hours = null } = options;
    this.setSource(source).setDate(date).setColor(color).setOpacity(opacity);
    this.setRelief(relief).setMaxPixelRatio(maxPixelRatio).setHours(hours);
    this.setLook(options.look ?? 'plain').setBody(options.body ?? 'sun');
  }

  get date(): Date {
    return new Date(this.#time);
  }

  get body(): Body {
    return this.#body;
  }

  get maxPixelRatio(): number {
    return this.#maxPixelRatio;
  }

  /** The terrain that is shown, once its source has opened. */
  get terrain(): Terrain | undefined {
    return this.#terrain;
  }

  get progress(): ShadeProgress {
    const [loaded = 0, pending = 0, failed = 0] = this.live?.tileCounts() ?? [];
    const hours = this.#period && { hours: this.live?.hoursProgress()[0] ?? 0 };
    return { loaded, total: loaded + pending + failed, failed, ...hours };
  }

  /** The legend of the hours mode. It is known from the first `progress` event on, and follows the latitude. */
  get hoursScale(): HoursScale {
    const ramp = this.live ? [...wasm().WebLiveView.ramp()] : [];
    const colors = ramp.map((rgba) => `#${(rgba >>> 8).toString(16).padStart(6, '0')}`);
    return { max: this.live?.hoursProgress()[1] ?? 0, colors };
  }

  /** The old shade stays until the new source has opened. */
  setSource(source: ShadeSource): this {
    this.#source = source;
    if (this.#started) void this.#open();
    return this;
  }

  setDate(date: Date): this {
    this.#time = timeOf(date);
    return this.#changed();
  }

  setColor(color: string): this {
    this.#color = parseColor(color);
    return this.#changed();
  }

  setOpacity(opacity: number): this {
    if (!(opacity >= 0 && opacity <= 1)) throw new RangeError(`The opacity must lie from 0 to 1, but is ${opacity}.`);
    this.#opacity = opacity;
    return this.#changed();
  }

  setRelief(relief: Relief): this {
    this.#relief = relief;
    return this.#changed();
  }

  setLook(look: Look): this {
    if (!['plain', 'natural'].includes(look)) throw new RangeError(`The look is 'plain' or 'natural', not "${look}".`);
    this.#look = look;
    return this.#changed();
  }

  setBody(body: Body): this {
    this.#body = checkBody(body);
    return this.#changed();
  }

  /** It changes neither the terrain zoom nor the tiles, so it may be lowered during a gesture. */
  setMaxPixelRatio(ratio: number): this {
    if (!(ratio > 0)) throw new RangeError(`maxPixelRatio must be above 0, but is ${ratio}.`);
    this.#maxPixelRatio = ratio;
    return this.#changed();
  }

  /** Shows the hours of direct sun in a period, added up over the next frames; `null` returns to the shade. */
  setHours(period: HoursPeriod | null): this {
    this.#period = period ? checkPeriod(period) : undefined;
    this.#stepsPerFrame.reset();
    return this.#changed();
  }

  /** Asks again for whatever has failed. That also happens when the view moves or the browser comes online. */
  readonly retry = (): this => {
    this.#lastTileError = undefined;
    if (this.#failure && this.#started) void this.#open();
    this.live?.retry();
    return this.#changed();
  };

  /** Whether the sun's centre shows at a place as last drawn; `null` on unknown ground and outside the view. */
  inSun({ lng, lat }: LngLat): boolean | null {
    return this.live?.inSun(lng, lat) ?? null;
  }

  /** The hours shown at a place; `null` on unknown ground, outside the view and outside the hours mode. */
  hoursAt({ lng, lat }: LngLat): number | null {
    return this.live?.hoursAt(lng, lat) ?? null;
  }

  /**
   * Resolves once the newest state is drawn and every tile has arrived or failed, or the layer is removed. Rejects if
   * the source cannot be opened or the GPU cannot draw.
   */
  whenIdle(): Promise<void> {
    if (this.#failure) return Promise.reject(this.#failure);
    this.repaint();
    return new Promise((resolve, reject) => this.#waiters.push({ resolve, reject }));
  }

  /** @internal Asks the map for a frame. */
  abstract repaint(): void;

  /** @internal The picture is about to change. */
  protected invalidate(): void {
    this.repaint();
  }

  /** @internal The terrain has been replaced. */
  protected terrainChanged(): void {}

  /** @internal Turns what was given as a source into something to open. */
  protected resolve(source: ShadeSource): ShadeSource | Promise<ElevationSource | Terrain> {
    return source;
  }

  /** @internal The layer has a map. */
  protected start(): void {
    if (this.#started) return;
    this.#started = true;
    addEventListener('online', this.retry);
    void this.#open();
  }

  /** @internal The layer has left its map, and keeps nothing but its settings. */
  protected stop(): void {
    this.detach();
    removeEventListener('online', this.retry);
    this.live?.free();
    this.#use(undefined, false);
    this.#started = false;
    this.live = this.#opening = this.#failure = undefined;
    for (const waiter of this.#waiters.splice(0)) waiter.resolve();
  }

  /** @internal */
  protected attach(gl: WebGL2RenderingContext): void {
    if (gl === this.#gl) return;
    this.detach();
    this.#gl = gl;
    this.#connect();
  }

  /** @internal */
  protected detach(): void {
    this.#gl = undefined;
    for (const companion of this.companions) companion.detach();
    this.live?.detach();
  }

  /** @internal Does a frame's offscreen work. Returns whether nothing is left to wait for. */
  protected prepare(camera: () => WebCamera): boolean {
    const finished = this.guard((live) => {
      for (const companion of this.companions) companion.before?.(live);
      const markers = [...this.companions].some((companion) => companion.hasMarkers?.());
      const shaded = live.prepare(camera(), this.#maxPixelRatio, this.#stepsPerFrame.next(), markers);
      for (const companion of this.companions) companion.prepare(live);
      return shaded;
    });
    if (finished === false) this.invalidate();
    const { loaded, failed, total } = this.#announceProgress();
    if (!this.#announced.shaded && this.live?.lit) {
      this.#announced.shaded = true;
      this.emit('shaded', this.progress);
    }
    const revision = this.live?.revision ?? -1;
    if (revision !== this.#announced.revision) Object.assign(this.#announced, { revision, idle: false });
    const loading = this.#opening ?? [...this.companions].some(({ loading }) => loading);
    return finished === true && !loading && loaded + failed === total;
  }

  /** @internal What `prepare` finished is now on the screen. */
  protected settle(): void {
    if (!this.#announced.idle) {
      this.#reportUndelivered();
      this.emit('idle', this.progress);
    }
    this.#announced.idle = true;
    for (const waiter of this.#waiters.splice(0)) waiter.resolve();
  }

  /** @internal Runs GL work if there is a context, and turns what it throws into an `error` event. */
  guard<Result>(work: (live: WebLiveView) => Result): Result | undefined {
    if (!this.live || !this.#gl || this.#gl.isContextLost() || this.#broken) return undefined;
    try {
      return work(this.live);
    } catch (error) {
      this.#broken = true;
      this.#fail(asError(error));
      return undefined;
    }
  }

  #connect(): void {
    this.guard((live) => {
      if (!('texStorage2D' in this.#gl!)) throw new Error('Shadecast needs WebGL2, but the map has only WebGL1.');
      live.attach(this.#gl);
    });
  }

  async #open(): Promise<void> {
    const opening = (this.#opening = {});
    this.#failure = undefined;
    this.#broken = false;
    try {
      const [source] = await Promise.all([this.resolve(this.#source), this.#makeLiveView()]);
      const given = source instanceof Terrain;
      const terrain = given ? source : await Terrain.open(source);
      if (this.#opening !== opening || !this.live) return given ? undefined : terrain.free();
      this.live.setTerrain(terrain.handle, (error?: ShadecastError) => this.#tileSettled(error));
      this.#use(terrain, !given);
      this.#opening = this.#lastTileError = undefined;
      this.#announced.shaded = false;
      this.terrainChanged();
      this.#changed();
    } catch (error) {
      if (this.#opening !== opening) return;
      this.#opening = undefined;
      this.#fail(asError(error));
    }
  }

  /** Markers draw in the live view, so it does not wait for a source that may never open. */
  async #makeLiveView(): Promise<void> {
    await init();
    if (this.live || !this.#started) return;
    this.live = new (wasm().WebLiveView)(this.#time);
    this.#connect();
    this.#changed();
  }

  #use(terrain: Terrain | undefined, owned: boolean): void {
    if (terrain === this.#terrain) return;
    if (this.#owned) this.#terrain?.free();
    [this.#terrain, this.#owned] = [terrain, owned];
  }

  #changed(): this {
    const [red, green, blue, alpha] = this.#color;
    const darkRelief = this.#relief ? this.#relief === 'dark' : undefined;
    this.live?.setLight(this.#time, this.#body, this.#look === 'natural');
    if (this.#period) this.live?.setPeriod(...this.#period);
    else this.live?.clearPeriod();
    this.live?.setStyle(Float64Array.of(red, green, blue), alpha * this.#opacity, darkRelief);
    this.#announced.idle = false;
    if (this.#started) this.invalidate();
    return this;
  }

  #tileSettled(error?: ShadecastError): void {
    // Many tiles fail for one reason, which is told once.
    const reason = error && `${error.code} ${error.fault}`;
    if (error && reason !== this.#lastTileError) this.report(error);
    this.#lastTileError = reason ?? this.#lastTileError;
    this.#announced.idle = false;
    this.invalidate();
  }

  /** Missing tiles are no failures, but a source that has none at all is a mistake. */
  #reportUndelivered(): void {
    const error = this.live?.undelivered();
    if (error && this.#lastTileError !== error.message) this.report(error);
    this.#lastTileError = error?.message ?? this.#lastTileError;
  }

  #announceProgress(): ShadeProgress {
    const { progress } = this;
    const text = JSON.stringify(progress);
    if (text !== this.#announced.progress) this.emit('progress', progress);
    this.#announced.progress = text;
    return progress;
  }

  #fail(error: Error): void {
    this.#failure = error;
    this.report(error);
    for (const waiter of this.#waiters.splice(0)) waiter.reject(error);
  }

  /** @internal Tells the `error` listeners, or else the console. */
  report(error: Error): void {
    if (this.hasListener('error')) this.emit('error', { error });
    else console.error(error);
  }
}
