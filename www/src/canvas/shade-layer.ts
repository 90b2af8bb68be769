import type { Markers } from '../layers/markers.js';
import { OwnCanvas } from '../layers/own-canvas.js';
import { Shade, type ShadeOptions } from '../layers/shade.js';
import { cameraOf, checkView, type MapView } from './view.js';

export type ShadeLayerOptions = ShadeOptions;

/** What a layer asks of the map that shows it. */
export interface MapHost {
  /** Has `draw` called soon, once however often this is. */
  requestFrame(): void;
  /** The elevation's credit has changed, and is to be shown. It may hold HTML links, and is empty for none. */
  setCredit?(attribution: string): void;
}

/** Terrain shadows in a canvas of their own, for any view that they are given. */
export class ShadeLayer extends Shade {
  /** @internal Drawn over the shade, in this order. */
  readonly markers = new Set<Markers>();
  /** @internal Of the last view that was drawn. */
  zoom = 0;
  #mounted?: { host: MapHost; own: OwnCanvas };

  constructor(options: ShadeLayerOptions = {}) {
    super(options);
  }

  /** Starts to load, and returns the canvas to lay over the map. Throws if the browser has no WebGL2. */
  mount(host: MapHost): HTMLCanvasElement {
    this.unmount();
    const own = new OwnCanvas(document.createElement('canvas'), {
      lost: () => this.detach(),
      restored: (gl) => (this.attach(gl), this.repaint()),
    });
    own.canvas.style.cssText = 'position: absolute; left: 0; top: 0; pointer-events: none';
    this.#mounted = { host, own };
    this.attach(own.gl);
    this.start();
    return own.canvas;
  }

  /** Takes the canvas out of the page and frees the layer's memory. It can be mounted again. */
  unmount(): void {
    if (!this.#mounted) return;
    this.stop();
    this.terrainChanged();
    this.#mounted.own.canvas.remove();
    this.#mounted.own.free();
    this.#mounted = undefined;
  }

  /** Sizes the canvas to a view, and draws the shade and its markers. Call it in each frame in which the map moves. */
  draw(view: MapView): void {
    checkView(view);
    const { width, height, pixelRatio = devicePixelRatio } = view;
    if (!this.#mounted || width * height === 0) return;
    const { own } = this.#mounted;
    Object.assign(own.canvas.style, { width: `${width}px`, height: `${height}px` });
    this.zoom = view.zoom;
    const finished = this.prepare(() => cameraOf(view, pixelRatio));
    own.clear(Math.round(width * pixelRatio), Math.round(height * pixelRatio));
    this.guard((live) => live.paint());
    for (const layer of this.markers) layer.paint();
    if (finished) this.settle();
  }

  /** @internal */
  repaint(): void {
    this.#mounted?.host.requestFrame();
  }

  /** @internal */
  protected override terrainChanged(): void {
    this.#mounted?.host.setCredit?.(this.terrain?.info.attribution ?? '');
  }
}
