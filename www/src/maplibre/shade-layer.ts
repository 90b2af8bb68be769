import type { CustomLayerInterface, CustomRenderMethodInput, Map as MapLibreMap } from 'maplibre-gl';
import { Shade, type ShadeOptions, type ShadeSource } from '../core/shade.js';
import type { ElevationSource } from '../core/terrain.js';
import { cameraOf } from './camera.js';
import { setCredit } from './credit.js';
import { Mount } from './mount.js';
import { sourceNamed } from './raster-dem.js';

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
  for (const id of map.getLayersOrder()) {
    if (map.getLayer(id)?.type === 'symbol') runs.at(-1)!.push(id);
    else runs.push([]);
  }
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest))[0];
}

/** Terrain shadows on a MapLibre map: flat, pitched, draped on its 3D terrain, or on the globe. */
export class ShadeLayer extends Shade implements CustomLayerInterface {
  readonly id: string;
  readonly type = 'custom';
  readonly renderingMode = '2d';
  /** For MapLibre: it redraws draped tiles when this changes. */
  terrainTileRevision = 0;

  #mount?: Mount;
  #beforeId?: string;
  #finished = false;
  /** The revisions of the picture and of the draped tiles at the end of the last frame. */
  #drawn = { picture: 0, tiles: 0 };

  constructor(options: ShadeLayerOptions = {}) {
    super(options);
    this.id = options.id ?? 'shadecast';
  }

  get map(): MapLibreMap | undefined {
    return this.#mount?.map;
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
  onAdd(map: MapLibreMap, gl: WebGL2RenderingContext): void {
    if (this.map !== map) this.remove().#mountOn(map);
    this.attach(gl);
  }

  /** For MapLibre. */
  onRemove(): void {
    this.#mount?.removed();
  }

  /** For MapLibre. */
  prerender(gl: WebGL2RenderingContext, frame: CustomRenderMethodInput): void {
    const { map, terrainTileRevision: tiles } = this;
    if (!map) return;
    this.#finished = this.prepare(() => cameraOf(map, gl, frame)) && !map.isMoving();
    const picture = this.scene?.revision ?? 0;
    if (!map.getTerrain()) {
      if (this.#finished) this.settle();
    } else if (picture !== this.#drawn.picture && tiles === this.#drawn.tiles) {
      // MapLibre has chosen the tiles to redraw before this call, so they get the new picture in the next frame.
      this.invalidate();
    }
    this.#drawn = { picture, tiles: this.terrainTileRevision };
  }

  /** For MapLibre. */
  render(): void {
    this.guard((scene) => scene.paint());
  }

  /** For MapLibre. */
  renderToTerrainTile(_gl: WebGL2RenderingContext, { tileID }: TerrainTile): void {
    const { x, y, z } = tileID.canonical;
    this.guard((scene) => scene.paintTile(z, x + (tileID.wrap ?? 0) * 2 ** z, y));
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

  #mountOn(map: MapLibreMap): Mount {
    const repaint = () => this.repaint();
    // Draped tiles are drawn over several frames, so under 3D terrain the map says when they are done.
    const settle = () => this.#finished && this.settle();
    map.on('moveend', repaint);
    map.on('idle', settle);
    this.#mount = new Mount(map, this, {
      below: () => {
        if (this.#beforeId && map.getLayer(this.#beforeId)) return this.#beforeId;
        return firstLabel(map);
      },
      placed: () => this.terrainChanged(),
      contextLost: () => this.detach(),
      left: () => {
        map.off('moveend', repaint);
        map.off('idle', settle);
        if (map.getLayer(`${this.id}-credit`)) setCredit(map, this.id);
        this.#mount = undefined;
        this.stop();
      },
    });
    this.start();
    return this.#mount;
  }
}
