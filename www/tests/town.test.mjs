// Buildings and trees in 3D, the light on them, and models.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { cone } from './support/cone.mjs';
import { bundlePage, decodePng, encodePng, launch, needsShared, openPage, pixel, reply } from './support/index.mjs';
import { screenshot, serve, shared } from './support/index.mjs';
import {
  block,
  collection,
  dot,
  HOME,
  HOUSE_OBJ,
  isBlocked,
  lngLatAt,
  metresOf,
  STREET,
  toward,
} from './support/town.mjs';
import { after, before, test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

const LEVEL = { tiles: ['/level/{z}/{x}/{y}'], tileSize: 256, maxzoom: 1, encoding: 'terrarium' };
const FROM_THE_SOUTH_EAST = { center: lngLatAt(0, 5), zoom: 18.6, pitch: 60, bearing: -50 };
/** The sun is due south, and 43 degrees high. */
const NOON = '2026-09-23T11:08:24Z';

let [browser, server, page] = [];
before(async () => {
  const level = encodePng(256, 256, () => [128, 100, 0]);
  const routes = {
    '/': await bundlePage('www/tests/pages/town.js'),
    '/level/': reply('image/png', level),
    '/cone/': cone,
  };
  [browser, server] = await Promise.all([launch(), serve(routes)]);
  page = await openPage(browser, server.url, { viewport: { width: 480, height: 360 } });
});
after(() => Promise.all([browser.close(), server.close()]));

const showBuildings = (source, features, view, options) =>
  page.evaluate(
    async ([source, features, view, options]) => {
      const { terrain } = await window.withBuildings(await window.Terrain.open(source), features);
      await window.showTown(view, { source: terrain, ...options });
    },
    [source, features, view, options],
  );
const setDate = (date) => page.evaluate((date) => window.shade.setDate(new Date(date)).whenIdle(), date);
const facesInView = (step) => page.evaluate((step) => window.facesInView(step), step);
const isLit = (picture, { x, y }) => pixel(picture, x, y)[0] > 90;
/** Whether a ray tracer finds the sun on a face, among triangles in metres from an origin. */
function isSunny(triangles, face, sun, origin) {
  const normal = toward(90 - face.tilt, face.azimuth);
  const from = metresOf([face.lng, face.lat, face.height], origin).map((part, axis) => part + 0.02 * normal[axis]);
  return dot(sun, normal) > 0 && !isBlocked(triangles, from, sun);
}
const southWall = (faces) =>
  faces.filter(({ kind, thing, azimuth }) => kind === 'wall' && thing.name === 'House' && Math.abs(azimuth - 180) < 1);

test('a wall shows its neighbour’s shadow where geometry puts it, on the map and in a still, also on 3D terrain', async () => {
  await showBuildings(LEVEL, STREET, FROM_THE_SOUTH_EAST, { date: NOON });
  const top = 30 - 20 * Math.tan((42.85 * Math.PI) / 180);
  async function assertShadow(picture) {
    const wall = southWall(await facesInView(4));
    const judged = wall.flatMap((face) => {
      const aside = Math.abs(metresOf([face.lng, face.lat])[0]);
      const outside = Math.max(aside - 5, face.height - top);
      const toAnEdge = Math.min(Math.abs(outside), face.height, 15 - face.height, 20 - aside);
      return toAnEdge > 0.4 ? [[outside > 0, isLit(picture, face)]] : [];
    });
    assert.ok(judged.filter(([sunny]) => !sunny).length > 50 && judged.length > 300, `${judged.length}`);
    assert.equal(judged.filter(([sunny, shown]) => sunny !== shown).length, 0);
  }
  await assertShadow(await screenshot(page, 'town/street'));

  const still = await page.evaluate(async () => {
    const { blob } = await window.still({
      map: window.map,
      shade: window.shade,
      width: 480,
      height: 360,
      clock: false,
    });
    return [...new Uint8Array(await blob.arrayBuffer())];
  });
  await assertShadow(decodePng(Buffer.from(still)));

  await page.evaluate(async (source) => {
    const { map, maplibre, shade } = window;
    map
      .addSource('ground', window.groundOf(await window.Terrain.open(source), maplibre).source)
      .setTerrain({ source: 'ground' });
    await map.once('idle');
    await shade.whenIdle();
  }, LEVEL);
  await assertShadow(await screenshot(page, 'town/street-raised'));
  assert.deepEqual(page.problems, []);
});

test('a mountain’s shadow leaves a tower from the top down, and hours add up on its walls', async () => {
  // 3 km west of the cone, whose peak stands 26.5 degrees high from the tower's foot and 24.7 from its top.
  const ring = [
    [-0.0273, -0.0003],
    [-0.027, -0.0003],
    [-0.027, 0.0003],
    [-0.0273, 0.0003],
  ];
  const tower = { type: 'Feature', properties: { height: 120 }, geometry: { type: 'Polygon', coordinates: [ring] } };
  const view = { center: [-0.0279, 0], zoom: 16.5, pitch: 60, bearing: -80 };
  await showBuildings('/cone/tiles.json', tower, view, { date: '2026-09-23T07:10Z' });
  const east = (await facesInView(4)).filter(({ kind, azimuth }) => kind === 'wall' && Math.abs(azimuth - 90) < 1);
  const [low, high] = [east.filter(({ height }) => height < 15), east.filter(({ height }) => height > 105)];
  const shares = async (name) => {
    const picture = await screenshot(page, name);
    return [low, high].map(
      (faces) => Math.round((10 * faces.filter((face) => isLit(picture, face)).length) / faces.length) / 10,
    );
  };
  assert.deepEqual(await shares(), [0, 0]);
  await setDate('2026-09-23T07:33Z');
  assert.deepEqual(await shares('town/mountain'), [0, 1]);
  await setDate('2026-09-23T08:00Z');
  assert.deepEqual(await shares(), [1, 1]);

  // The wall has the sun from when that clears the cone until noon, at 11:52.
  const { colors, max } = await page.evaluate(async () => {
    await window.shade.setHours({ from: new Date('2026-09-23T00:00Z'), to: new Date('2026-09-24T00:00Z') }).whenIdle();
    return window.shade.hoursScale;
  });
  const stops = colors.map((color) => color.match(/\w\w/g).map((pair) => parseInt(pair, 16)));
  const shown = pixel(await screenshot(page, 'town/hours'), high[high.length >> 1].x, high[high.length >> 1].y);
  const offBy = (share) => {
    const [stop, part] = [Math.floor(share * (stops.length - 1)), (share * (stops.length - 1)) % 1];
    return Math.hypot(
      ...stops[stop].map((channel, at) => channel + part * (stops[stop + 1][at] - channel) - shown[at]),
    );
  };
  const share = Array.from({ length: 500 }, (_, at) => at / 500).reduce((a, b) => (offBy(b) < offBy(a) ? b : a));
  assertWithin(share * max - (4 + 21 / 60), 0.06, 'hours shown on a wall');
  assert.deepEqual(page.problems, []);
});

test('a crown casts lighter shade, lighter still when bare, and the sun passes beneath it', async () => {
  const tree = {
    type: 'Feature',
    properties: { height: 20, diameter: 8 },
    geometry: { type: 'Point', coordinates: lngLatAt(0, 0) },
  };
  await page.evaluate(
    async ([source, tree, center, date]) => {
      const foliage = { trunk: 0.5, transmission: [0.2, 0.6], leaves: ['05-01', '09-23'] };
      const { terrain } = await window.withTrees(await window.Terrain.open(source), tree, foliage);
      window.map.remove();
      await window.show({ center, zoom: 18 }, { source: terrain, date });
    },
    [LEVEL, tree, lngLatAt(0, 12), NOON],
  );
  // The crown's shadow runs from 10.8 - 4 to 21.6 + 4 m north.
  const places = [lngLatAt(0, 5), lngLatAt(0, 8.5), lngLatAt(0, 24), lngLatAt(0, 27.5), lngLatAt(5.5, 16)];
  const points = await page.evaluate((places) => places.map((at) => ({ ...window.map.project(at) })), places);
  const shares = async (name) => {
    const picture = await screenshot(page, name);
    return points.map(({ x, y }) => Math.round(pixel(picture, x, y)[0] / 25.5) / 10);
  };
  assert.deepEqual(await shares('town/crown'), [1, 0.2, 0.2, 1, 1]);
  await setDate(NOON.replace('23T', '24T'));
  assert.deepEqual(await shares(), [1, 0.6, 0.6, 1, 1]);
  assert.deepEqual(page.problems, []);
});

/** The triangles of a box from one corner to the other, in metres east, north and up. */
function boxOf(from, to) {
  const corner = (bits) => from.map((least, axis) => ((bits >> axis) & 1 ? to[axis] : least));
  const sides = ['0132', '4576', '0154', '2376', '0264', '1375'].map((side) => [...side].map(corner));
  return sides.flatMap(([a, b, c, d]) => [
    [a, b, c],
    [a, c, d],
  ]);
}

const modelOf = (triangles) => ({
  type: 'Feature',
  properties: { faces: 'ground' },
  geometry: {
    type: 'MultiPolygon',
    coordinates: triangles.map((corners) => [corners.map(([east, north, up]) => [...lngLatAt(east, north), up])]),
  },
});

test('the sun passes beneath a raised part, a bridge, a balcony and a sail, as a ray tracer finds it', async (t) => {
  const canopy = boxOf([-24, -4, 6], [-12, 8, 7]);
  const house = [...boxOf([-6, 4, 0], [6, 12, 9]), ...boxOf([-4, 1.5, 5], [4, 4, 5.3])];
  const bridge = [
    [-10, -8],
    [8, 10],
  ]
    .flatMap(([west, east]) => boxOf([west, -14, 0], [east, -10, 5]))
    .concat(boxOf([-10, -14, 5], [10, -10, 6]));
  const sail = [
    [
      [12, -4, 3],
      [24, -4, 4],
      [18, 8, 6],
    ],
  ];
  const features = [block([-24, -4, -12, 8], { height: 7, min_height: 6 }), ...[house, bridge, sail].map(modelOf)];
  const triangles = [canopy, house, bridge, sail].flat();
  const view = { center: lngLatAt(0, 0), zoom: 19, pitch: 55, bearing: 15 };
  await showBuildings(LEVEL, collection(...features), view, { date: NOON });
  const faces = await facesInView(3);
  assert.ok(
    faces.every((face) => metresOf([face.lng, face.lat])[0] > -11.9 || face.height > 5.99),
    'no wall is drawn beneath',
  );
  const spots = Array.from({ length: 60 * 40 }, (_, at) => [(at % 60) - 29.7, Math.floor(at / 60) - 17.7, 0]);
  const grounds = await page.evaluate(
    (places) =>
      places
        .map((at) => window.map.project(at))
        .map(({ x, y }) => ({ x: Math.floor(x) + 0.5, y: Math.floor(y) + 0.5 }))
        .filter(({ x, y }) => x > 0 && x < 480 && y > 0 && y < 360 && !window.buildings.pick(x, y))
        .map(({ x, y }) => ({ x, y, ...window.map.unproject([x, y]), height: 0, tilt: 0, azimuth: 0 })),
    spots.map(([east, north]) => lngLatAt(east, north)),
  );
  const wrong = { faces: 0, grounds: 0 };
  const dates = ['2026-12-21T11:00Z', '2026-06-21T08:00Z', '2026-09-23T15:00Z'];
  for (const date of dates) {
    await setDate(date);
    const picture = await screenshot(page, `town/raised-${date.slice(5, 7)}`);
    const { altitude, azimuth } = await page.evaluate((at) => window.sunPosition(window.shade.date, at), HOME);
    for (const [name, seen] of Object.entries({ faces, grounds })) {
      const isWrong = (face) => isSunny(triangles, face, toward(altitude, azimuth), HOME) !== isLit(picture, face);
      wrong[name] += seen.filter(isWrong).length / seen.length / dates.length;
    }
  }
  const agreeing = (share) => `${(100 - 100 * share).toFixed(1)}%`;
  t.diagnostic(
    `${agreeing(wrong.faces)} of ${faces.length} faces agree, and ${agreeing(wrong.grounds)} of ${grounds.length} on the ground`,
  );
  assertWithin(wrong.grounds, 0.012, 'share of the ground in the wrong light');
  assertWithin(wrong.faces, 0.005, 'share of faces in the wrong light');
  assert.deepEqual(page.problems, []);
});

test('a wood shades the live map from as far as it shades a place, at any zoom', async () => {
  // The sun is about 3 degrees high.
  const date = '2026-09-23T16:48:30Z';
  const { altitude, azimuth } = await page.evaluate(
    ([date, at]) => window.sunPosition(new Date(date), at),
    [date, HOME],
  );
  const [east, north] = toward(0, azimuth);
  for (const distance of [60, 250, 1200]) {
    const ray = distance * Math.tan((altitude * Math.PI) / 180);
    const [x, y] = [east * distance, north * distance];
    for (const [height, share] of [
      [1.5 * ray, 0.2],
      [0.7 * ray, 1],
    ]) {
      const wood = block([x - 10, y - 25, x + 10, y + 25], { height });
      for (const zoom of [15, 19]) {
        await page.evaluate(
          async ([source, wood, view, date]) => {
            const foliage = { transmission: [0.2, 0.2] };
            const { terrain } = await window.withTrees(await window.Terrain.open(source), wood, foliage);
            window.map.remove();
            await window.show(view, { source: terrain, date });
          },
          [LEVEL, wood, { center: lngLatAt(0, 0), zoom }, date],
        );
        const shown = Math.round(pixel(await screenshot(page), 240, 180)[0] / 25.5) / 10;
        assert.equal(shown, share, `${height} m high at ${distance} m, at zoom ${zoom}`);
      }
    }
  }
  assert.deepEqual(page.problems, []);
});

test('a model is placed, turned and raised, a building tells its sides, and a broken model is refused', async () => {
  const annex = block([20, 0, 30, 12], { height: 15 });
  const { face, sides, refusal } = await page.evaluate(
    async ([source, obj, at, street]) => {
      const { readModel, withBuildings, findThing, Terrain } = window;
      const ground = await Terrain.open(source);
      const model = await readModel(new File([obj], 'house.obj'), { at, turn: 90, raise: 2 });
      const { terrain } = await withBuildings(ground, model.geoJson);
      await window.showTown({ center: at, zoom: 20 }, { source: terrain, date: '2026-09-23T09:00Z' });
      const { sides } = await findThing((await withBuildings(ground, street)).terrain, { ...at, lat: at.lat + 5e-5 });
      const broken = readModel(new File(['v 0 0 0\nf 1 2 3'], 'broken.obj'), { at });
      return { face: window.buildings.pick(270, 180), sides, refusal: await broken.catch(({ message }) => message) };
    },
    [LEVEL, HOUSE_OBJ, HOME, { ...STREET, features: [...STREET.features, annex] }],
  );
  // 30 pixels are 1.53 m east of the ridge, which now runs north at 10 m.
  assert.deepEqual(
    [face.kind, Math.round(face.tilt), Math.round(face.azimuth), face.height.toFixed(1)],
    ['roof', 45, 90, '8.5'],
  );
  const rounded = sides.map(({ facing, length }) => [Math.round(facing) % 360, Math.round(length)]);
  assert.deepEqual(
    rounded.sort(([a], [b]) => a - b),
    [
      [0, 40],
      [180, 40],
      [270, 12],
    ],
  );
  assert.match(refusal, /^Cannot read broken.obj: the OBJ is damaged/);
});

test('the walls and pitched roofs of a real model are lit as a ray tracer finds them', needsShared, async (t) => {
  const text = readFileSync(shared('samples/models/3dbag-multi-lod.city.json'), 'utf8');
  const { features } = await page.evaluate(
    async ([source, text]) => {
      const ground = await window.Terrain.open(source);
      const { geoJson } = await window.readModel(new File([text], 'city.json'), { crs: 'EPSG:7415', terrain: ground });
      window.city = (await window.withBuildings(ground, geoJson)).terrain;
      return JSON.parse(await geoJson.text());
    },
    [LEVEL, text],
  );
  const largest = features
    .toSorted((a, b) => b.geometry.coordinates.length - a.geometry.coordinates.length)
    .slice(0, 3);
  let [agreeing, all] = [0, 0];
  for (const [index, { geometry }] of largest.entries()) {
    const [lng, lat] = geometry.coordinates[0][0][0];
    const triangles = features.flatMap((it) =>
      it.geometry.coordinates.map(([ring]) => ring.map((at) => metresOf(at, { lng, lat }))),
    );
    const view = { center: [lng, lat], zoom: 19, pitch: 55, bearing: 60 * (index - 1) };
    await page.evaluate((view) => window.showTown(view, { source: window.city, date: 0 }), view);
    const faces = await facesInView(5);
    for (const date of ['2026-06-21T08:00Z', '2026-09-23T15:00Z', '2026-12-21T11:00Z']) {
      await setDate(date);
      const picture = await screenshot(page, `town/model-${index}-${date.slice(5, 7)}`);
      const { altitude, azimuth } = await page.evaluate((at) => window.sunPosition(window.shade.date, at), {
        lng,
        lat,
      });
      for (const face of faces) {
        agreeing += Number(isSunny(triangles, face, toward(altitude, azimuth), { lng, lat }) === isLit(picture, face));
        all++;
      }
    }
  }
  t.diagnostic(`${((100 * agreeing) / all).toFixed(2)}% of ${all} pixels agree`);
  assert.ok(all > 3000, `${all} faces`);
  assertWithin(1 - agreeing / all, 0.01, 'share of faces in the wrong light');
});

test('buildings whose triangles cannot be made are not just left out: the layer says why', async (t) => {
  const own = await openPage(browser, server.url, { viewport: { width: 480, height: 360 } });
  t.after(() => own.close());
  await own.route(/shadecast_answers_bg/, (route) => route.fulfill({ status: 404 }));
  await own.evaluate(
    ([view, options]) => window.showTown(view, options),
    [FROM_THE_SOUTH_EAST, { source: LEVEL, date: NOON }],
  );
  const errors = await own.evaluate(() => window.errors);
  assert.equal(errors.length, 1);
  assert.match(errors[0], /module of answers did not load: .*HTTP 404/);
});
