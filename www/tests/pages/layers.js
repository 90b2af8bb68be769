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
