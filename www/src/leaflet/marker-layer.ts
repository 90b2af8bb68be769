import type { LeafletMouseEvent, Map as LeafletMap } from 'leaflet';
import { Markers, type MarkerOptions } from '../core/markers.js';
import type { ShadeLayer } from './shade-layer.js';

export type MarkerLayerOptions = MarkerOptions;

/** Up to 16 million markers that show whether they are in the sun. They are drawn in their shade layer's canvas. */
export class MarkerLayer extends Markers {
  declare readonly shade: ShadeLayer;
  #map?: LeafletMap;

  constructor(shade: ShadeLayer, options: MarkerLayerOptions = {}) {
    super(shade, options);
  }

  addTo(map: LeafletMap): this {
    this.remove();
    this.#map = map.on(this.#listeners);
    this.shade.markers.add(this);
    this.start();
    return this;
  }

  /** Takes the layer off its map and frees its memory. It can be added again. */
  remove(): this {
    this.#map?.off(this.#listeners);
    this.#map = undefined;
    this.shade.markers.delete(this);
    this.stop();
    return this;
  }

  /** @internal */
  protected zoom(): number {
    return (this.#map?.getZoom() ?? 1) - 1;
  }

  readonly #listeners = {
    mousemove: ({ containerPoint }: LeafletMouseEvent) => void this.hover(containerPoint),
    mouseout: () => void this.hover(),
    movestart: () => void this.hover(),
    click: ({ containerPoint }: LeafletMouseEvent) => void this.click(containerPoint),
    unload: () => void this.remove(),
  };
}
