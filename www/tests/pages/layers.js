// Hands the public API to the tests, with a map that is ready at once.
import * as maplibre from 'maplibre-gl';
import * as core from 'shadecast';
import * as layers from 'shadecast/maplibre';

const WHITE = {
  version: 8,
  sources: {},
  layers: [{ id: 'paper', type: 'background', paint: { 'background-color': '#fff' } }],
};

Object.assign(window, core, layers, {
  maplibre,
  WHITE,
  makeMap: (options) =>
    new maplibre.Map({
      container: 'map',
      style: WHITE,
      attributionControl: false,
      fadeDuration: 0,
      maxPitch: 85,
      ...options,
    }),

  view: () => ({ pitch: window.map.getPitch(), center: window.map.getCenter(), zoom: window.map.getZoom() }),

  /** Markers at CSS pixels of `window.map`, as `window.markers`, once they are drawn. */
  markAt(spots, { height, ...options } = {}, beforeId = undefined) {
    const places = spots.map((spot) => window.map.unproject(spot));
    const points = { lng: places.map(({ lng }) => lng), lat: places.map(({ lat }) => lat), height };
    window.markers?.remove();
    window.markers = new layers.MarkerLayer(window.shade, { points, ...options }).addTo(window.map, beforeId);
    return window.shade.whenIdle();
  },

  /** A white map with black shade, as `window.map` and `window.shade`, once it is drawn. */
  async show(view, { date, ...options }) {
    window.map = window.makeMap(view);
    window.shade = new layers.ShadeLayer({ color: '#000', opacity: 1, date: new Date(date), ...options }).addTo(
      window.map,
    );
    window.errors = [];
    window.shade.on('error', ({ error }) => window.errors.push(error.message));
    await window.shade.whenIdle();
  },
});
