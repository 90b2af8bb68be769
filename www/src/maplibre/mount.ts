import type { CustomLayerInterface, Map as MapLibreMap } from 'maplibre-gl';

/** What a mounted layer is told. */
export interface MountHooks {
  /** The id of the layer to go under, in a new style. */
  below(): string | undefined;
  /** The layer has its place in a new style. */
  placed?(): void;
  /** The context is lost, and its objects with it. */
  contextLost?(): void;
  /** The layer has left the map for good. */
  left(): void;
}

/** Keeps a custom layer on a map. MapLibre drops it with each style, and with a lost context. */
export class Mount {
  #lost = false;
  #ended = false;

  constructor(
    readonly map: MapLibreMap,
    private readonly layer: CustomLayerInterface,
    private readonly hooks: MountHooks,
  ) {
    map.on('style.load', this.place);
    map.on('webglcontextlost', this.#onLost);
    map.on('webglcontextrestored', this.#onRestored);
    map.on('remove', this.#leave);
  }

  /** Adds the layer, or moves it to its place. If the style is still loading, that happens when it has loaded. */
  readonly place = (): void => {
    const { map, layer, hooks } = this;
    if (this.#lost) return;
    try {
      // Older maps cannot list their layers before they would take a new one.
      if (!map.getLayer(layer.id)) map.addLayer(layer);
      map.moveLayer(layer.id, hooks.below());
    } catch (error) {
      if (String(error).includes('not done loading')) return;
      throw error;
    }
    hooks.placed?.();
  };

  /** For the layer's `onRemove`, which MapLibre calls for `map.removeLayer`, but also just before it reports a lost context. */
  removed(): void {
    queueMicrotask(() => {
      if (!this.#lost && !this.#ended && !this.map.getLayer(this.layer.id)) this.#leave();
    });
  }

  /** Whether the layer is in the map's style now. */
  get isPlaced(): boolean {
    return !this.#lost && Boolean(this.map.getLayer(this.layer.id));
  }

  unmount(): void {
    if (this.isPlaced) this.map.removeLayer(this.layer.id);
    this.#leave();
  }

  readonly #onLost = (): void => {
    this.#lost = true;
    this.hooks.contextLost?.();
  };

  readonly #onRestored = (): void => {
    this.#lost = false;
    this.place();
  };

  readonly #leave = (): void => {
    this.#ended = true;
    this.map.off('style.load', this.place);
    this.map.off('webglcontextlost', this.#onLost);
    this.map.off('webglcontextrestored', this.#onRestored);
    this.map.off('remove', this.#leave);
    this.hooks.left();
  };
}
