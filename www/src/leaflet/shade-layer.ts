import type { Map as LeafletMap } from 'leaflet';
import type { Markers } from '../core/markers.js';
import { Shade, type ShadeOptions } from '../core/shade.js';
import { wasm } from '../core/wasm.js';
import { Sheet } from './sheet.js';

export interface ShadeLayerOptions extends ShadeOptions {
  /** The map's pane to draw in: `'overlayPane'` if absent, which is above tiles and under vectors and markers. */
  pane?: string;
}

/** Terrain shadows on a Leaflet map, in a canvas of their own. */
export class ShadeLayer extends Shade {
  /** @internal Drawn over the shade, in this order. */
  readonly markers = new Set<Markers>();
  readonly #pane: string;
  #mounted?: { sheet: Sheet; gl: WebGL2RenderingContext; leaving: AbortController };
  #frame = 0;
  #credit = '';

  constructor(options: ShadeLayerOptions = {}) {
    super(options);
    this.#pane = options.pane ?? 'overlayPane';
  }

  get map(): LeafletMap | undefined {
    return this.#mounted?.sheet.map;
  }

  /** Throws if the map is not in Web Mercator, or the browser has no WebGL2. */
  addTo(map: LeafletMap): this {
    this.remove();
    const pane = map.getPane(this.#pane);
    if (!pane) throw new Error(`The map has no pane called "${this.#pane}": create it first.`);
    if (!/^EPSG:(3857|900913)$/.test(map.options.crs?.code ?? '')) {
      throw new Error("Shadecast needs a map in Web Mercator, which is Leaflet's default CRS.");
    }
    const sheet = new Sheet(map, pane, () => this.repaint());
    const gl = sheet.canvas.getContext('webgl2', { antialias: false, depth: false });
    if (!gl) {
      sheet.remove();
      throw new Error('Shadecast needs WebGL2, which this browser lacks or has turned off.');
    }
    const leaving = new AbortController();
    const { signal } = leaving;
    sheet.canvas.addEventListener('webglcontextlost', (event) => (event.preventDefault(), this.detach()), { signal });
    sheet.canvas.addEventListener('webglcontextrestored', () => (this.attach(gl), this.repaint()), { signal });
    this.#mounted = { sheet, gl, leaving };
    map.on('unload', this.#leave);
    this.attach(gl);
    this.start();
    return this;
  }

  /** Takes the layer off its map and frees its memory. It can be added again. */
  remove(): this {
    if (!this.#mounted) return this;
    const { sheet, gl, leaving } = this.#mounted;
    this.stop();
    this.terrainChanged();
    sheet.map.off('unload', this.#leave);
    sheet.remove();
    leaving.abort();
    // A page may hold only a few contexts, and this one would linger until it is collected.
    gl.getExtension('WEBGL_lose_context')?.loseContext();
    this.#mounted = undefined;
    return this;
  }

  /** @internal */
  repaint(): void {
    if (this.#frame) return;
    this.#frame = requestAnimationFrame(() => {
      this.#frame = 0;
      // A map has no view until it is given a centre and a zoom.
      this.map?.whenReady(this.#draw);
    });
  }

  /** @internal */
  protected override terrainChanged(): void {
    const control = this.map?.attributionControl;
    control?.removeAttribution(this.#credit);
    control?.addAttribution((this.#credit = this.terrain?.info.attribution ?? ''));
  }

  readonly #leave = (): void => void this.remove();

  readonly #draw = (): void => {
    if (!this.#mounted || this.#mounted.sheet.zooming) return;
    const { sheet, gl } = this.#mounted;
    const view = sheet.cover();
    if (view[4] * view[5] === 0) return;
    const finished = this.prepare(() => wasm().WebCamera.overhead(...view, devicePixelRatio));
    this.guard((scene) => {
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
      gl.clearColor(0, 0, 0, 0);
      gl.clear(gl.COLOR_BUFFER_BIT);
      scene.paint();
    });
    for (const layer of this.markers) layer.paint();
    if (finished) this.settle();
  };
}
