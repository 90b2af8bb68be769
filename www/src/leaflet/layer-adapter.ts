import type { Layer, Map as LeafletMap } from 'leaflet';

/** How a layer goes onto a map, and off it again. */
export interface MapHooks {
  enter(map: LeafletMap): void;
  leave(map: LeafletMap): void;
}

type Listener = (event: { type: string; target: object }) => void;
type Subscribe = (type: string, listener: Listener, context?: object) => unknown;

/**
 * Gives a layer the members by which Leaflet's map, groups and layers control know an `L.Layer`. It cannot be one:
 * that class exists only once Leaflet is imported, which fails on a server.
 */
export class LayerAdapter {
  map?: LeafletMap;
  /** Of `add` and `remove`, which are Leaflet's events. */
  #listeners: { type: string; listener: Listener; context?: object }[] = [];

  constructor(
    private readonly layer: { on(...parameters: never[]): unknown; off(...parameters: never[]): unknown },
    private readonly hooks: MapHooks,
  ) {
    const [on, off] = [layer.on.bind(layer) as Subscribe, layer.off.bind(layer) as Subscribe];
    const subscribe: Subscribe = (type, listener, context) => {
      if (type === 'add' || type === 'remove') this.#listeners.push({ type, listener, context });
      else on(type, listener);
    };
    const unsubscribe: Subscribe = (type, listener, context) => {
      const isOther = (known: { type: string; listener: Listener; context?: object }) =>
        known.type !== type || known.listener !== listener || known.context !== context;
      this.#listeners = this.#listeners.filter(isOther);
      off(type, listener);
    };
    const forEachType =
      (act: Subscribe): Subscribe =>
      (types, listener, context) => {
        for (const type of types.split(' ')) act(type, listener, context);
        return layer;
      };
    Object.assign(layer, {
      options: {},
      on: forEachType(subscribe),
      off: forEachType(unsubscribe),
      fire: (type: string) => this.#fire(type),
      beforeAdd: (map: LeafletMap) => this.#enter(map),
      // The map calls this once it has a view. Until then it does not tell a layer that it has been removed.
      _layerAdd: ({ target: map }: { target: LeafletMap }) => {
        if (!map.hasLayer(this.#asLayer)) return this.#leave(map);
        this.#fire('add');
        map.fire('layeradd', { layer });
      },
      onRemove: (map: LeafletMap) => this.#leave(map),
    });
  }

  addTo(map: LeafletMap): void {
    this.remove();
    map.addLayer(this.#asLayer);
  }

  remove(): void {
    const { map } = this;
    if (map) this.#leave(map.removeLayer(this.#asLayer));
  }

  get #asLayer(): Layer {
    return this.layer as Layer;
  }

  #enter(map: LeafletMap): void {
    if (this.map === map) return;
    this.remove();
    try {
      this.hooks.enter(map);
    } catch (error) {
      map.removeLayer(this.#asLayer);
      throw error;
    }
    this.map = map;
  }

  #leave(map: LeafletMap): void {
    if (this.map !== map) return;
    this.map = undefined;
    this.hooks.leave(map);
  }

  #fire(fired: string): void {
    const event = { type: fired, target: this.layer };
    for (const { type, listener, context } of [...this.#listeners]) if (type === fired) listener.call(context, event);
  }
}
