import type { CustomLayerInterface, Map as MapLibreMap } from 'maplibre-gl';
import { OwnCanvas } from '../layers/own-canvas.js';
import { Shade, type ShadeOptions, type ShadeSource } from '../layers/shade.js';
import type { ElevationSource } from '../terrain/terrain.js';
import { cameraOf, type Frame } from './camera.js';
import { setCredit } from './credit.js';
import { canPaintOnTerrain } from './draping.js';
import { Mount } from './mount.js';
import { sourceNamed } from './raster-dem.js';
import { Relay } from './relay.js';

export interface ShadeLayerOptions extends ShadeOptions {
  /** Also the id of a `raster-dem` source on the map. */
  source?: ShadeSource;
  /** The layer's id in the map's style: `'shadecast'` if absent. */
  id?: string;
}

/** The tile that MapLibre 6.13 and later ask to have draped. */
interface TerrainTile {
  tileID: { wrap?: number; canonical: { x: number; y: number; z: number } };
}

/** Where the longest run of symbol layers begins. Styles have stray ones, such as one-way arrows, under the roads. */
function firstLabel(map: MapLibreMap): string | undefined {
  const runs: string[][] = [[]];
  for (const id of map.getLayersOrder?.() ?? map.getStyle().layers.map(({ id }) => id)) {
    if (map.getLayer(id)?.type === 'symbol') runs.at(-1)!.push(id);
    else runs.push([]);
  }
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest))[0];
}

type Context = WebGLRenderingContext | WebGL2RenderingContext;

/** Terrain shadows on a MapLibre or Mapbox GL map: flat, pitched, on MapLibre's 3D terrain, or on its globe. */
export class ShadeLayer extends Shade implements CustomLayerInterface {
  readonly id: string;
  readonly type = 'custom';
  /** For MapLibre: it redraws draped tiles when this changes. */
  terrainTileRevision = 0;

  /** @internal On a map that has only WebGL1, all is drawn through this. */
  relay?: Relay;

  #mount?: Mount;
  #beforeId?: string;
  #finished = false;
  /** The revisions of the picture and of the draped tiles at the end of the last frame. */
  #drawn = { picture: 0, tiles: 0 };
  /** Whether the layer paints over the 3D terrain on the screen, instead of being draped. */
  #isOnTerrain = false;
  /** Whether the depths on the screen tell where the ground is: not on the globe, and not with antialiasing. */
  #hasDepths = false;
  #cannotCopyDepths = false;

  constructor(options: ShadeLayerOptions = {}) {
    super(options);
    this.id = options.id ?? 'shadecast';
  }

  get map(): MapLibreMap | undefined {
    return this.#mount?.map;
  }

  /** For MapLibre, which gives a 3D layer the terrain's range of depths. */
  get renderingMode(): '2d' | '3d' {
    return this.#isOnTerrain ? '3d' : '2d';
  }

  /** For MapLibre, which drapes a layer that has this. */
  get renderToTerrainTile(): ((gl: WebGL2RenderingContext, tile: TerrainTile) => void) | undefined {
    return this.#isOnTerrain ? undefined : this.#paintTile;
  }

  /** Puts the layer under `beforeId`, or else under the labels, and keeps it there through any new style. */
  addTo(map: MapLibreMap, beforeId?: string): this {
    this.remove();
    this.#beforeId = beforeId;
    this.#mountOn(map).place();
    return this;
  }

  /** Takes the layer off its map and frees its memory. It can be added again. */
  remove(): this {
    this.#mount?.unmount();
    return this;
  }

  /** For MapLibre. */
  onAdd(map: MapLibreMap, gl: Context): void {
    if (this.map !== map) this.remove().#mountOn(map);
    this.#use(gl);
  }

  /** For MapLibre. */
  onRemove(): void {
    this.#mount?.removed();
  }

  /** For MapLibre. */
  prerender(gl: Context, frame: Frame): void {
    const { map, terrainTileRevision: tiles } = this;
    if (!map) return;
    // Mapbox GL JS keeps its layers through a lost context, and does not add them again.
    this.#use(gl);
    this.#finished = this.prepare(() => cameraOf(map, gl, frame)) && !map.isMoving();
    const picture = this.live?.revision ?? 0;
    const terrain = map.getTerrain?.();
    const isFlat = 'defaultProjectionData' in frame && frame.defaultProjectionData.projectionTransition === 0;
    this.#hasDepths = !!terrain && terrain.exaggeration !== 0 && isFlat && !gl.getContextAttributes()?.antialias;
    if (!terrain) {
      if (this.#finished) this.settle();
    } else if (!this.#isOnTerrain && picture !== this.#drawn.picture && tiles === this.#drawn.tiles) {
      // MapLibre has chosen the tiles to redraw before this call, so they get the new picture in the next frame.
      this.invalidate();
    }
    this.#drawn = { picture, tiles: this.terrainTileRevision };
  }

  /** For MapLibre. */
  render(gl: Context): void {
    const paint = () =>
      this.guard((live) => {
        if (!this.#isOnTerrain || !this.#hasDepths) return live.paint();
        this.#cannotCopyDepths = !live.paintOnTerrain(gl.drawingBufferWidth, gl.drawingBufferHeight);
      });
    if (this.relay) this.relay.carry(paint);
    else paint();
  }

  /** @internal */
  repaint(): void {
    this.map?.triggerRepaint();
  }

  /** @internal */
  protected override invalidate(): void {
    this.#finished = false;
    this.terrainTileRevision++;
    this.repaint();
  }

  /** @internal */
  protected override resolve(source: ShadeSource): ShadeSource | Promise<ElevationSource> {
    return typeof source === 'string' && this.map ? sourceNamed(this.map, source) : source;
  }

  /** @internal */
  protected override terrainChanged(): void {
    if (this.#mount?.isPlaced) setCredit(this.#mount.map, this.id, this.terrain?.info.attribution);
  }

  readonly #paintTile = (_gl: WebGL2RenderingContext, { tileID }: TerrainTile): void => {
    const { x, y, z } = tileID.canonical;
    this.guard((live) => live.paintTile(z, x + (tileID.wrap ?? 0) * 2 ** z, y));
  };

  /** MapLibre asks several times in a frame whether a layer is draped, so the answer changes only between frames. */
  #chooseSurface(map: MapLibreMap): void {
    const isOnTerrain = this.#hasDepths && !this.#cannotCopyDepths && !this.relay && canPaintOnTerrain(map, this.id);
    if (isOnTerrain !== this.#isOnTerrain) this.invalidate();
    this.#isOnTerrain = isOnTerrain;
  }

  #use(gl: Context): void {
    if ('texStorage2D' in gl) return this.attach(gl);
    if (this.relay) return;
    const own = new OwnCanvas(document.createElement('canvas'), {
      lost: () => this.detach(),
      restored: (restored) => (this.attach(restored), this.repaint()),
    });
    this.relay = new Relay(gl, own);
    this.attach(own.gl);
  }

  #leaveContext(): void {
    this.detach();
    this.relay?.free();
    this.relay = undefined;
  }

  #mountOn(map: MapLibreMap): Mount {
    const repaint = () => this.repaint();
    // Draped tiles are drawn over several frames, so under 3D terrain the map says when they are done.
    const settle = () => this.#finished && this.settle();
    const chooseSurface = () => this.#chooseSurface(map);
    map.on('render', chooseSurface);
    map.on('moveend', repaint);
    map.on('idle', settle);
    this.#mount = new Mount(map, this, {
      below: () => {
        if (this.#beforeId && map.getLayer(this.#beforeId)) return this.#beforeId;
        return firstLabel(map);
      },
      placed: () => this.terrainChanged(),
      contextLost: () => this.#leaveContext(),
      left: () => {
        map.off('render', chooseSurface);
        map.off('moveend', repaint);
        map.off('idle', settle);
        if (map.getLayer(`${this.id}-credit`)) setCredit(map, this.id);
        this.#mount = undefined;
        this.#leaveContext();
        this.stop();
      },
    });
    this.start();
    return this.#mount;
  }
}
