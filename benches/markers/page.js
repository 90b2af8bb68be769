// Each contender draws the same random points over the whole window. It returns its canvas, and what starts a frame.
import { Deck } from '@deck.gl/core';
import { ScatterplotLayer } from '@deck.gl/layers';
import createScatterplot from 'regl-scatterplot';
import '../../www/tests/pages/layers.js';

const VIEW = { center: [-84.2458, 36.3029], zoom: 12 };
const EVENING = Date.parse('2026-09-23T22:00Z');
const DIAMETER = Number(new URLSearchParams(location.search).get('size'));
const container = document.querySelector('#map');

/** From -1 to 1. */
function scatter(count, seed) {
  return new Float32Array(count).map(() => ((seed = (seed * 16_807) % 2_147_483_647) / 2_147_483_647) * 2 - 1);
}

function places([x, y]) {
  const halfWidth = (innerWidth / 2 / 512 / 2 ** VIEW.zoom) * 360;
  const halfHeight = ((halfWidth * innerHeight) / innerWidth) * Math.cos((VIEW.center[1] * Math.PI) / 180);
  return {
    lng: Float64Array.from(x, (x) => VIEW.center[0] + x * halfWidth),
    lat: Float64Array.from(y, (y) => VIEW.center[1] + y * halfHeight),
  };
}

async function shadecast(points, scrubbing) {
  await window.show(VIEW, { source: '/sample/tiles.json', date: EVENING, opacity: scrubbing ? 0.5 : 0 });
  const before = window.gpuBytes;
  new window.MarkerLayer(window.shade, { points: places(points), size: DIAMETER }).addTo(window.map);
  await window.shade.whenIdle();
  const step = (frame) => window.shade.setDate(new Date(EVENING + (scrubbing ? 60_000 * frame : 0)));
  return { canvas: window.map.getCanvas(), step, bytes: window.gpuBytes - before };
}

const CONTENDERS = {
  Shadecast: (points) => shadecast(points, false),
  'Shadecast, with a new sun and its shade': (points) => shadecast(points, true),

  async 'deck.gl'(points) {
    const { lng, lat } = places(points);
    const value = new Float32Array(2 * lng.length).map((_, index) => (index % 2 ? lat : lng)[index >> 1]);
    const data = { length: lng.length, attributes: { getPosition: { value, size: 2 } } };
    const layer = new ScatterplotLayer({
      data,
      radiusUnits: 'pixels',
      getRadius: DIAMETER / 2,
      getFillColor: [255, 183, 3],
    });
    const viewState = (frame) => ({
      longitude: VIEW.center[0] + frame * 1e-5,
      latitude: VIEW.center[1],
      zoom: VIEW.zoom,
    });
    let deck;
    await new Promise((onAfterRender) => {
      deck = new Deck({
        parent: container,
        viewState: viewState(0),
        layers: [layer],
        onAfterRender,
        deviceProps: { webgl: { antialias: false } },
      });
    });
    return { canvas: deck.getCanvas(), step: (frame) => deck.setProps({ viewState: viewState(frame) }) };
  },

  async 'regl-scatterplot'([x, y]) {
    const canvas = container.appendChild(document.createElement('canvas'));
    const [width, height] = [innerWidth, innerHeight];
    const style = { pointSize: DIAMETER, pointColor: '#ffb703', opacity: 1, pointScaleMode: 'constant' };
    const plot = createScatterplot({ canvas, width, height, aspectRatio: width / height, ...style });
    await plot.draw({ x, y });
    return { canvas: plot.get('renderer').canvas, step: () => plot.redraw() };
  },
};

window.contenders = Object.keys(CONTENDERS);

/** The median time in milliseconds from a change until the GPU has drawn it, and the GPU's bytes a marker. */
window.race = async (name, count, seconds) => {
  const { canvas, step, bytes } = await CONTENDERS[name]([scatter(count, 1), scatter(count, 987_654_321)]);
  const gl = canvas.getContext('webgl2') ?? canvas.getContext('webgl');
  const times = [];
  const end = performance.now() + 1000 * seconds;
  for (let frame = 1; frame <= 4 || performance.now() < end; frame++) {
    const [start, drawn] = [performance.now(), window.verticesDrawn];
    step(frame);
    do {
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    } while (window.verticesDrawn < drawn + count);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    if (frame > 1) times.push(performance.now() - start);
  }
  return { ms: times.sort((a, b) => a - b)[times.length >> 1], bytes: bytes / count };
};
