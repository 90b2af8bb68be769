import type { Map as LeafletMap, Point, ZoomAnimEvent } from 'leaflet';

/** A canvas that covers a map's view when it is drawn, and moves with the ground until it is drawn again. */
export class Sheet {
  readonly canvas = document.createElement('canvas');
  /** Leaflet animates a zoom with a CSS transition, which a new picture would cut short. */
  zooming = false;
  #drawn?: { corner: Point; zoom: number };

  constructor(
    readonly map: LeafletMap,
    pane: HTMLElement,
    private readonly moved: () => void,
  ) {
    this.canvas.className = 'leaflet-zoom-animated';
    this.canvas.style.cssText = 'position: absolute; left: 0; top: 0; pointer-events: none';
    pane.prepend(this.canvas);
    map.on(this.#listeners);
  }

  remove(): void {
    this.map.off(this.#listeners);
    this.canvas.remove();
  }

  /** Lays the canvas over the view. Returns the view's west, north, east and south in Mercator units, and its size. */
  cover(): [number, number, number, number, number, number] {
    const { map, canvas } = this;
    const [zoom, size] = [map.getZoom(), map.getSize()];
    const corner = map.containerPointToLayerPoint([0, 0]).add(map.getPixelOrigin());
    const [width, height] = [Math.round(size.x * devicePixelRatio), Math.round(size.y * devicePixelRatio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    this.#drawn = { corner, zoom };
    this.#place(zoom, map.getPixelOrigin());
    const world = 256 * 2 ** zoom;
    const [near, far] = [corner.divideBy(world), corner.add(size).divideBy(world)];
    return [near.x, near.y, far.x, far.y, size.x, size.y];
  }

  #place(zoom: number, origin: Point): void {
    if (!this.#drawn) return;
    const scale = 2 ** (zoom - this.#drawn.zoom);
    const { x, y } = this.#drawn.corner.multiplyBy(scale).subtract(origin);
    this.canvas.style.transform = `translate3d(${x}px, ${y}px, 0) scale(${scale})`;
  }

  readonly #follow = (): void => {
    if (this.zooming) return;
    this.#place(this.map.getZoom(), this.map.getPixelOrigin());
    this.moved();
  };

  readonly #listeners = {
    zoomanim: ({ center, zoom }: ZoomAnimEvent) => {
      const { map } = this;
      this.zooming = true;
      const corner = map.project(center, zoom).subtract(map.getSize().divideBy(2));
      this.#place(zoom, corner.subtract(map.containerPointToLayerPoint([0, 0])).round());
    },
    zoomend: () => {
      this.zooming = false;
      this.moved();
    },
    move: this.#follow,
    viewreset: this.#follow,
    resize: this.#follow,
  };
}
