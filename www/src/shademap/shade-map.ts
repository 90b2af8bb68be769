import type { Map as LeafletMap } from 'leaflet';
import type { Map as MapLibreMap } from 'maplibre-gl';
import type { HoursPeriod } from '../layers/hours.js';
import type { LngLat } from '../core/lng-lat.js';
import { withBuildings } from '../headless/surface.js';
import { Terrain } from '../terrain/terrain.js';
import { ShadeLayer as LeafletLayer } from '../leaflet/index.js';
import { LayerAdapter } from '../leaflet/layer-adapter.js';
import { ShadeLayer as MapLibreLayer } from '../maplibre/shade-layer.js';
import { openTerrainSource, type TerrainSource } from './terrain-source.js';

/** A map of Mapbox GL JS does as well as one of MapLibre. */
type AnyMap = MapLibreMap | LeafletMap;

export interface SunExposure {
  /** Both are now if absent. */
  startDate?: Date;
  endDate?: Date;
  /** How many moments between the two are judged: 32 if absent. */
  iterations?: number;
}

export interface ShadeMapOptions {
  /** Now if absent. */
  date?: Date;
  /** `'#000'` if absent. */
  color?: string;
  /** 0.3 if absent. */
  opacity?: number;
  /** AWS Terrain Tiles if absent. */
  terrainSource?: TerrainSource;
  sunExposure?: SunExposure & { enabled?: boolean };
  /** Buildings, as polygons with a `height` or `render_height`. It is called again whenever the map comes to rest. */
  getFeatures?(map: AnyMap): Promise<GeoJSON.Feature[]> | GeoJSON.Feature[];
  /** Told of progress; `true` tells the console. */
  debug?: boolean | ((message: string) => void);
  /** Ignored. */
  apiKey?: string;
}

const SHORTEST_STEP_MINUTES = 0.5;

export class ShadeMap {
  readonly #options: ShadeMapOptions;
  /** Until there is a map, a layer that is on none checks and keeps the settings. */
  #layer: MapLibreLayer | LeafletLayer = new MapLibreLayer();
  #settings: { color: string; opacity: number; hours: HoursPeriod | null } = {
    color: '#000',
    opacity: 0.3,
    hours: null,
  };
  #exposure: SunExposure = {};
  #listeners = new Set<() => void>();
  #ground?: Promise<Terrain>;
  #stopFollowing?: () => void;
  readonly #adapter = new LayerAdapter(this, { enter: (map) => this.#enter(map), leave: () => this.#leave() });

  constructor(options: ShadeMapOptions = {}) {
    const { date = new Date(), color = '#000', opacity = 0.3, sunExposure = {} } = (this.#options = options);
    this.setDate(date).setColor(color).setOpacity(opacity);
    this.#expose(sunExposure.enabled ?? false, sunExposure);
  }

  addTo(map: AnyMap): this {
    this.remove();
    if ('getPane' in map) this.#adapter.addTo(map);
    else this.#enter(map);
    return this;
  }

  remove(): this {
    this.#adapter.remove();
    this.#leave();
    return this;
  }

  #enter(map: AnyMap): void {
    const options = { ...this.#settings, date: this.#layer.date, source: this.#surface(map) };
    const layer = (this.#layer =
      'getPane' in map ? new LeafletLayer(options).addTo(map) : new MapLibreLayer(options).addTo(map));
    layer.on('idle', () => this.#listeners.forEach((listener) => listener()));
    layer.on('progress', ({ loaded, total }) => this.#debug(`${loaded} of ${total} elevation tiles loaded`));
    if (this.#options.getFeatures) {
      const refresh = () => void layer.setSource(this.#surface(map));
      (map as LeafletMap).on('moveend', refresh);
      this.#stopFollowing = () => (map as LeafletMap).off('moveend', refresh);
    }
  }

  #leave(): void {
    this.#stopFollowing?.();
    this.#layer.remove();
  }

  setDate(date: Date): this {
    this.#layer.setDate(date);
    return this;
  }

  setColor(color: string): this {
    this.#layer.setColor(color);
    this.#settings.color = color;
    return this;
  }

  setOpacity(opacity: number): this {
    this.#layer.setOpacity(opacity);
    this.#settings.opacity = opacity;
    return this;
  }

  /** Resolves once the hours are added up. Options that are left out keep their last values. */
  async setSunExposure(enabled: boolean, options: SunExposure = {}): Promise<this> {
    this.#expose(enabled, options);
    if (this.#layer.map) await this.#layer.whenIdle();
    return this;
  }

  /** At a pixel of the map's container. Unknown ground is neither in sun nor in shade. */
  async isPositionInSun(x: number, y: number): Promise<boolean> {
    return (await this.#inSun(x, y)) === true;
  }

  async isPositionInShade(x: number, y: number): Promise<boolean> {
    return (await this.#inSun(x, y)) === false;
  }

  /** 0 while sun exposure is off, and on unknown ground. */
  getHoursOfSun(x: number, y: number): number {
    return this.#layer.hoursAt(this.#under(x, y)) ?? 0;
  }

  on(event: 'idle', listener: () => void): this {
    if (event === 'idle') this.#listeners.add(listener);
    return this;
  }

  off(event: 'idle', listener: () => void): this {
    if (event === 'idle') this.#listeners.delete(listener);
    return this;
  }

  #expose(enabled: boolean, options: SunExposure): void {
    const exposure = { ...this.#exposure, ...options };
    const now = new Date();
    const { startDate: from = now, endDate = now, iterations = 32 } = exposure;
    // A period of no length, which the defaults give, has no hours anywhere.
    const to = Number(endDate) === Number(from) ? new Date(Number(from) + 1) : endDate;
    const stepMinutes = Math.max((Number(to) - Number(from)) / 60_000 / iterations, SHORTEST_STEP_MINUTES);
    const hours = enabled ? { from, to, stepMinutes } : null;
    this.#layer.setHours(hours);
    [this.#settings.hours, this.#exposure] = [hours, exposure];
  }

  async #surface(map: AnyMap): Promise<Terrain> {
    const { terrainSource: source } = this.#options;
    this.#ground ??= source ? openTerrainSource(source) : Terrain.open('aws');
    const [ground, features] = await Promise.all([this.#ground, this.#options.getFeatures?.(map)]);
    if (!features?.length) return ground;
    const { terrain, count } = await withBuildings(ground, { type: 'FeatureCollection', features });
    this.#debug(`${count} buildings`);
    return terrain;
  }

  async #inSun(x: number, y: number): Promise<boolean | null> {
    const position = this.#under(x, y);
    await this.#layer.whenIdle();
    return this.#layer.inSun(position);
  }

  #under(x: number, y: number): LngLat {
    const { map } = this.#layer;
    if (!map) throw new Error('The layer is on no map: call addTo first.');
    return 'getPane' in map ? map.containerPointToLatLng([x, y]) : map.unproject([x, y]);
  }

  #debug(message: string): void {
    const { debug } = this.#options;
    if (debug) (debug === true ? console.debug : debug)(message);
  }
}
