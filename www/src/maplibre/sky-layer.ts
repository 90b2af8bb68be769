import type { CustomLayerInterface, Map as MapLibreMap } from 'maplibre-gl';
import { Mount } from './mount.js';
import type { ShadeLayer } from './shade-layer.js';

/** The sky behind a tilted map, with the sun and the moon, while a shade layer has the natural look. */
export class SkyLayer implements CustomLayerInterface {
  readonly id: string;
  readonly type = 'custom';
  readonly renderingMode = '2d';
  #mount?: Mount;

  constructor(private readonly shade: ShadeLayer) {
    this.id = `${shade.id}-sky`;
  }

  /** Puts the sky under every other layer, so that ridges hide it, and keeps it there through any new style. */
  addTo(map: MapLibreMap): this {
    this.remove();
    this.#mount = new Mount(map, this, {
      below: () => map.getLayersOrder().find((id) => id !== this.id),
      left: () => (this.#mount = undefined),
    });
    this.#mount.place();
    return this;
  }

  remove(): this {
    this.#mount?.unmount();
    return this;
  }

  /** For MapLibre. */
  onRemove(): void {
    this.#mount?.removed();
  }

  /** For MapLibre. */
  render(): void {
    this.shade.guard((live) => live.paintSky());
  }
}
