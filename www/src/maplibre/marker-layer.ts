import type { CustomLayerInterface, Map as MapLibreMap, MapMouseEvent } from 'maplibre-gl';
import { Markers, type MarkerOptions } from '../layers/markers.js';
import { Mount } from './mount.js';
import type { ShadeLayer } from './shade-layer.js';

export interface MarkerLayerOptions extends MarkerOptions {
  /** The layer's id in the map's style. If absent, it gets one of its own. */
  id?: string;
}

let unnamed = 0;

/** Up to 16 million markers that show whether they are in the sun. They need their shade layer on the same map. */
export class MarkerLayer extends Markers implements CustomLayerInterface {
  declare readonly shade: ShadeLayer;
  readonly id: string;
  readonly type = 'custom';
  readonly renderingMode = '2d';

  #mount?: Mount;
  #beforeId?: string;

  constructor(shade: ShadeLayer, options: MarkerLayerOptions = {}) {
    super(shade, options);
    this.id = options.id ?? `shadecast-markers-${++unnamed}`;
  }

  /** Puts the layer under `beforeId`, or else on top, and keeps it there through any new style. */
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
  onAdd(map: MapLibreMap): void {
    if (this.#mount?.map !== map) this.remove().#mountOn(map);
  }

  /** For MapLibre. */
  onRemove(): void {
    this.#mount?.removed();
  }

  /** For MapLibre. */
  render(): void {
    const { relay } = this.shade;
    if (relay) relay.carry(() => this.paint(), { overEverything: true });
    else this.paint();
  }

  /** @internal */
  protected zoom(): number {
    return this.#mount?.map.getZoom() ?? 0;
  }

  #mountOn(map: MapLibreMap): Mount {
    const listeners = Object.entries({
      mousemove: ({ point }: MapMouseEvent) => void this.hover(map.isMoving() ? undefined : point),
      mouseout: () => void this.hover(),
      movestart: () => void this.hover(),
      click: ({ point }: MapMouseEvent) => void this.click(point),
    }) as ['click', (event: MapMouseEvent) => void][];
    for (const [type, listener] of listeners) map.on(type, listener);
    this.#mount = new Mount(map, this, {
      below: () => (this.#beforeId && map.getLayer(this.#beforeId) ? this.#beforeId : undefined),
      left: () => {
        for (const [type, listener] of listeners) map.off(type, listener);
        this.#mount = undefined;
        this.stop();
      },
    });
    this.start();
    return this.#mount;
  }
}
