// Each contender draws the same points in the same moving view. It returns its canvas, and what starts a frame.
import { Deck } from '@deck.gl/core';
import { ScatterplotLayer } from '@deck.gl/layers';
import createScatterplot from 'regl-scatterplot';
import '../../www/tests/pages/layers.js';
import { benchmark, bestTurns, chosen, report, say, setting, timeFrames } from '../turns.js';

const EVENING = Date.parse('2026-09-23T22:00Z');
const [DIAMETER] = setting('size', [10]);
/** Past this many, only Shadecast is timed. */
const MOST_FOR_PEERS = 5_000_000;
const container = document.querySelector('#map');

/** Degrees at so many pixels right of and above the middle of a view. */
function placeIn({ center: [lng, lat], zoom }, x, y) {
  const pixel = 360 / 512 / 2 ** zoom;
  return [lng + x * pixel, lat + y * pixel * Math.cos((lat * Math.PI) / 180)];
}

/** From -1 to 1. */
function scatter(count, seed) {
  return new Float32Array(count).map(() => ((seed = (seed * 16_807) % 2_147_483_647) / 2_147_483_647) * 2 - 1);
}

/** Random points over the whole window, on mountains. */
function scattered(count) {
  const [view, x, y] = [{ center: [-84.2458, 36.3029], zoom: 12 }, scatter(count, 1), scatter(count, 987_654_321)];
  const [middle, corner] = [view.center, placeIn(view, innerWidth / 2, innerHeight / 2)];
  const [lng, lat] = [x, y].map((shares, axis) =>
    new Float64Array(shares).map((share) => middle[axis] + share * (corner[axis] - middle[axis])),
  );
  return { view, lng, lat, x, y, source: '/sample/tiles.json', size: DIAMETER };
}

/** The world's towns, on level ground. At this zoom Shadecast halves its markers' size. */
async function geoNames() {
  const pairs = new Float32Array(await (await fetch('/places.bin')).arrayBuffer());
  const [lng, lat] = [0, 1].map((axis) => pairs.filter((_, index) => index % 2 === axis));
  const source = { tiles: ['/level.png?{z}/{x}/{y}'], tileSize: 256, maxzoom: 1 };
  return { view: { center: [15, 48], zoom: 3 }, lng, lat, source, size: 2 * DIAMETER };
}

const WAYS = {
  'opaque, from above': {},
  'opacity 0.6': { opacity: 0.6 },
  'pitched 45 degrees': { pitch: 45 },
  zooming: { zooms: true },
};

/** Everyone's pan, in pixels: round a circle at 5 a frame. */
const panned = (frame) => [150 * Math.sin(frame / 30), 150 * Math.cos(frame / 30)];

function cameraAt({ view }, { pitch = 0, zooms }, frame) {
  const zoom = view.zoom + (zooms ? 0.9 * Math.sin(frame / 40) : 0);
  return { center: placeIn(view, ...panned(frame)), zoom, pitch };
}

/** With the shade, and with each marker's state. */
async function shadecast(set, way, scrubs) {
  await window.show(cameraAt(set, way, 0), { source: set.source, date: EVENING, opacity: 0.55 });
  const before = window.gpuBytes;
  new window.MarkerLayer(window.shade, { points: set, size: set.size, opacity: way.opacity }).addTo(window.map);
  await window.shade.whenIdle();
  const step = (frame) => {
    window.map.jumpTo(cameraAt(set, way, frame));
    if (scrubs) window.shade.setDate(new Date(EVENING + 60_000 * (frame % 60)));
  };
  return { canvas: window.map.getCanvas(), step, bytes: window.gpuBytes - before };
}

const CONTENDERS = {
  Shadecast: (set, way) => shadecast(set, way, false),
  'Shadecast, scrubbing too': (set, way) => shadecast(set, way, true),

  async 'deck.gl'(set, way) {
    const value = new Float32Array(2 * set.lng.length).map((_, index) => (index % 2 ? set.lat : set.lng)[index >> 1]);
    const layer = new ScatterplotLayer({
      data: { length: set.lng.length, attributes: { getPosition: { value, size: 2 } } },
      radiusUnits: 'pixels',
      getRadius: DIAMETER / 2,
      getFillColor: [255, 183, 3, 255 * (way.opacity ?? 1)],
    });
    const viewState = (frame) => {
      const { center, ...rest } = cameraAt(set, way, frame);
      return { longitude: center[0], latitude: center[1], ...rest };
    };
    let deck;
    await new Promise((onAfterRender) => {
      deck = new Deck({
        parent: container,
        viewState: viewState(0),
        layers: [layer],
        onAfterRender,
        deviceProps: { type: 'webgl', webgl: { antialias: false } },
      });
    });
    return { canvas: deck.getCanvas(), step: (frame) => deck.setProps({ viewState: viewState(frame) }) };
  },

  async 'regl-scatterplot'({ x, y }) {
    const canvas = container.appendChild(document.createElement('canvas'));
    const [width, height] = [innerWidth, innerHeight];
    const style = { pointSize: DIAMETER, pointColor: '#ffb703', opacity: 1, pointScaleMode: 'constant' };
    const plot = createScatterplot({ canvas, width, height, aspectRatio: width / height, ...style });
    await plot.draw({ x, y });
    const step = (frame) => {
      const [right, up] = panned(frame).map((pixels) => pixels / (height / 2));
      plot.set({ cameraView: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -right, -up, 0, 1] });
    };
    return { canvas: plot.get('renderer').canvas, step };
  },
};

/** regl-scatterplot draws no map, so it runs only the plainest race. */
function contenders(set, way) {
  const [isPlain, hasPeers] = [WAYS[way] === WAYS['opaque, from above'], !(set > MOST_FOR_PEERS)];
  return [
    'Shadecast',
    isPlain && 'Shadecast, scrubbing too',
    hasPeers && 'deck.gl',
    hasPeers && isPlain && set !== 'GeoNames' && 'regl-scatterplot',
  ].filter(Boolean);
}

void benchmark(
  async () => {
    for (const set of [...setting('markers', [100_000, 1_000_000]), 'GeoNames']) {
      for (const way of Object.keys(WAYS)) {
        const [race] = chosen([`${set} markers of ${DIAMETER} px: ${way}`]);
        if (!race) continue;
        await say(race);
        await report(await bestTurns(contenders(set, way), set, way), 'Shadecast');
      }
    }
  },
  async (name, which, way) => {
    const set = which === 'GeoNames' ? await geoNames() : scattered(which);
    const { canvas, step, bytes } = await CONTENDERS[name](set, WAYS[way]);
    const note = bytes ? `${(bytes / set.lng.length).toFixed(1)} GPU bytes each` : '';
    return { ...(await timeFrames(canvas, step)), note };
  },
);
