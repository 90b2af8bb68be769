import '../../www/tests/pages/layers.js';
import { benchmark, bestTurns, chosen, report, say, timeFrames } from '../turns.js';

const DAWN = Date.parse('2026-09-23T05:30Z');
const ABOVE = { center: [11.42, 47.3], zoom: 11 };
const PITCHED = { center: [11.42, 47.3], zoom: 12, pitch: 70 };

const drawn = (type, layer, color) => ({
  id: layer,
  type,
  source: 'town',
  'source-layer': layer,
  paint: { [`${type}-color`]: color },
});
const BASEMAP = {
  version: 8,
  sources: { town: { type: 'vector', tiles: [`${top.origin}/basemap/{z}/{x}/{y}.pbf`], minzoom: 9, maxzoom: 14 } },
  layers: [
    ...window.WHITE.layers,
    drawn('fill', 'landcover', '#dde6c8'),
    drawn('fill', 'landuse', '#eee6dc'),
    drawn('fill', 'water', '#bfd9e8'),
    drawn('line', 'waterway', '#bfd9e8'),
    drawn('fill', 'building', '#d8d0c8'),
    drawn('line', 'transportation', '#999'),
  ],
};

const VIEWS = {
  'From above': { view: ABOVE },
  'Pitched 70 degrees': { view: PITCHED },
  '3D terrain': { view: PITCHED, raised: true },
  '3D terrain with a basemap': { view: { ...PITCHED, style: BASEMAP }, raised: true },
};

const repaint = () => window.map.triggerRepaint();
const orbit = (frame) => window.map.setBearing(frame);
const WORK = {
  'A bare repaint': repaint,
  // Each frame is another of the day's half hours.
  'A new time': (frame) => window.shade.setDate(new Date(DAWN + ((7 * frame) % 24) * 1_800_000)),
  Orbiting: orbit,
  'A repaint without the shade': repaint,
  'Orbiting without the shade': orbit,
};

void benchmark(
  async () => {
    for (const name of chosen(Object.keys(VIEWS))) {
      await say(name);
      const work = Object.keys(WORK).slice(0, VIEWS[name].raised ? undefined : 2);
      await report(await bestTurns(work, name), 'A bare repaint');
    }
  },
  async (work, name) => {
    const { view, raised } = VIEWS[name];
    const look = raised ? 'natural' : 'plain';
    await window.show(view, { source: '/tyrol/tiles.json', date: DAWN + 4 * 3_600_000, opacity: 0.55, look });
    const { map, shade, maplibre } = window;
    if (raised) {
      map.addSource('ground', window.groundOf(shade.terrain, maplibre).source).setTerrain({ source: 'ground' });
      if (work.endsWith('without the shade')) shade.remove();
      else new window.SkyLayer(shade).addTo(map);
      await map.once('idle');
    }
    return timeFrames(map.getCanvas(), WORK[work]);
  },
);
