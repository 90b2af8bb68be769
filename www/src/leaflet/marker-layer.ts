import type { LeafletMouseEvent, Map as LeafletMap } from 'leaflet';
import { MarkerLayer as CanvasLayer, type MarkerLayerOptions } from '../canvas/marker-layer.js';
import { LayerAdapter } from './layer-adapter.js';
import type { ShadeLayer } from './shade-layer.js';

export type { MarkerLayerOptions };

/** Up to 16 million markers that show whether they are in the sun. They are drawn in their shade layer's canvas. */
export class MarkerLayer extends CanvasLayer {
  declare readonly shade: ShadeLayer;
  readonly #adapter = new LayerAdapter(this, {
    enter: (map) => (map.on(this.#listeners), this.mount()),
    leave: (map) => (map.off(this.#listeners), this.unmount()),
  });

  constructor(shade: ShadeLayer, options: MarkerLayerOptions = {}) {
    super(shade, options);
  }

  /** As `map.addLayer`. */
  addTo(map: LeafletMap): this {
    this.#adapter.addTo(map);
    return this;
  }

  /** Takes the layer off its map and frees its memory. It can be added again. */
  remove(): this {
    this.#adapter.remove();
    return this;
  }

  readonly #listeners = {
    mousemove: ({ containerPoint }: LeafletMouseEvent) => this.pointerMoved(containerPoint),
    mouseout: () => this.pointerMoved(),
    movestart: () => this.pointerMoved(),
    click: ({ containerPoint }: LeafletMouseEvent) => this.pointerClicked(containerPoint),
  };
}
