import type { Map as LeafletMap } from 'leaflet';
import { ShadeLayer as CanvasLayer, type ShadeLayerOptions as CanvasOptions } from '../canvas/shade-layer.js';
import { LayerAdapter } from './layer-adapter.js';
import { Sheet } from './sheet.js';

export interface ShadeLayerOptions extends CanvasOptions {
  /** The map's pane to draw in: `'overlayPane'` if absent, which is above tiles and under vectors and markers. */
  pane?: string;
}

/** Terrain shadows on a Leaflet map, in a canvas of their own. */
export class ShadeLayer extends CanvasLayer {
  readonly #adapter = new LayerAdapter(this, { enter: (map) => this.#enter(map), leave: () => this.#leave() });
  readonly #pane: string;
  #sheet?: Sheet;
  #awaitsFrame = false;

  constructor(options: ShadeLayerOptions = {}) {
    super(options);
    this.#pane = options.pane ?? 'overlayPane';
  }

  get map(): LeafletMap | undefined {
    return this.#adapter.map;
  }

  /** As `map.addLayer`. Throws if the map is not in Web Mercator, or the browser has no WebGL2. */
  addTo(map: LeafletMap): this {
    this.#adapter.addTo(map);
    return this;
  }

  /** Takes the layer off its map and frees its memory. It can be added again. */
  remove(): this {
    this.#adapter.remove();
    return this;
  }

  #enter(map: LeafletMap): void {
    const pane = map.getPane(this.#pane);
    if (!pane) throw new Error(`The map has no pane called "${this.#pane}": create it first.`);
    if (!/^EPSG:(3857|900913)$/.test(map.options.crs?.code ?? '')) {
      throw new Error("Shadecast needs a map in Web Mercator, which is Leaflet's default CRS.");
    }
    let shown = '';
    const setCredit = (credit: string) => {
      map.attributionControl?.removeAttribution(shown);
      map.attributionControl?.addAttribution((shown = credit));
    };
    const canvas = this.mount({ requestFrame: this.#requestFrame, setCredit });
    pane.prepend(canvas);
    this.#sheet = new Sheet(map, canvas, this.#requestFrame);
  }

  #leave(): void {
    this.unmount();
    this.#sheet?.remove();
    this.#sheet = undefined;
  }

  readonly #requestFrame = (): void => {
    if (this.#awaitsFrame) return;
    this.#awaitsFrame = true;
    requestAnimationFrame(() => {
      this.#awaitsFrame = false;
      // A map has no view until it is given a centre and a zoom.
      this.map?.whenReady(() => this.#sheet && !this.#sheet.zooming && this.draw(this.#sheet.cover()));
    });
  };
}
