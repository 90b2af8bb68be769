import { Markers, type MarkerOptions, type ScreenPoint } from '../layers/markers.js';
import type { ShadeLayer } from './shade-layer.js';

export type MarkerLayerOptions = MarkerOptions;

/** Up to 16 million markers that show whether they are in the sun. They are drawn in their shade layer's canvas. */
export class MarkerLayer extends Markers {
  declare readonly shade: ShadeLayer;

  constructor(shade: ShadeLayer, options: MarkerLayerOptions = {}) {
    super(shade, options);
  }

  /** Shows the markers, over those that were mounted before. */
  mount(): this {
    this.shade.markers.add(this);
    this.start();
    return this;
  }

  /** Hides them and frees their memory. */
  unmount(): void {
    this.shade.markers.delete(this);
    this.stop();
  }

  /** For the `hover` event: the pointer is at this point now, or has left the map. */
  pointerMoved(at?: ScreenPoint): void {
    void this.hover(at);
  }

  /** For the `click` event. */
  pointerClicked(at: ScreenPoint): void {
    void this.click(at);
  }

  /** @internal */
  protected zoom(): number {
    return this.shade.zoom;
  }
}
