/**
 * The same questions by every path, in the app as it ships: is a spot in the sun at nine and at noon, and for how long on
 * 21 March? A block of 18 m stands south of it, and comes from the basemap, a file, lidar, trees or a proposal.
 */

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as shadecast from '../lib/index.js';
import { button, download, mapPicture, settled, SHIPPED, useApp } from './support/app.mjs';
import { lasOf, PLOT_PRJ, withBlock } from './support/cloud.mjs';
import { converted } from './support/gdal.mjs';
import { output, pixel, repo, screenshot } from './support/index.mjs';
import { madeUpWorld } from './support/services.mjs';
import { openInData, region, showData, zipOf } from './support/steps.mjs';
import { block, collection, lngLatAt, toward } from './support/town.mjs';
import { test } from './support/in-chromium.mjs';
import { needs } from './support/needs.mjs';
import { assertWithin } from './support/limits.mjs';

const [DAY, ZONE, HEIGHT] = ['2026-03-21', 'Europe/Vienna', 18];
const [NINE, NOON] = ['08:00', '11:23'].map((time) => `${DAY}T${time}Z`);
const [MIDNIGHT, NEXT_MIDNIGHT] = [new Date('2026-03-20T23:00Z'), new Date('2026-03-21T23:00Z')];
/** West, south, east and north, in metres from the spot. */
const BLOCK = [-12, -33, 12, -15];
/** The basemap's block lies so many metres north of the others, out of their sight. */
const BASEMAP = 3000;

const blockAt = (north, properties) =>
  block(
    BLOCK.map((metres, side) => metres + (side % 2) * north),
    properties,
  );

/** Its height is not mapped, but those of seven like it to the north are. */
const mapped = [9, 12, 15, 18, 21, 24, 40].map((height, at) =>
  block([30 * at - 100, BASEMAP + 100, 30 * at - 76, BASEMAP + 118], { height }),
);
const app = useApp(madeUpWorld(collection(blockAt(BASEMAP, {}), ...mapped)));

function lidar() {
  const isBuilt = (east, north) => east > BLOCK[0] && east < BLOCK[2] && north > BLOCK[1] && north < BLOCK[3];
  const row = (_, y) => Array.from({ length: 400 }, (_, x) => 600 + HEIGHT * isBuilt((x - 199.5) / 4, (199.5 - y) / 4));
  const rows = Array.from({ length: 400 }, row).map((cells) => cells.join(' '));
  return {
    'lidar.asc': `ncols 400\nnrows 400\nxllcorner -50\nyllcorner -50\ncellsize 0.25\n${rows.join('\n')}\n`,
    'lidar.prj': PLOT_PRJ,
  };
}

const fileOf = (properties) => ({ 'block.geojson': JSON.stringify(collection(blockAt(0, properties))) });
const proposed = blockAt(0, { kind: 'building', name: 'Block', height: HEIGHT });

/**
 * How the block reaches each path: as `files` in a scene's `layer` or as `drawn`, by a command's `option`, by Python's
 * `keywords`, and by `lay` in Node.
 */
const SOURCES = {
  'the basemap': {
    north: BASEMAP,
    option: () => ['--buildings', app.services.buildings],
    keywords: () => ({ buildings: app.services.buildings }),
    lay: async (ground) => (await shadecast.withBuildings(ground, { url: app.services.buildings })).terrain,
    isGuessed: true,
  },
  'a file': {
    files: fileOf({ height: HEIGHT }),
    layer: 'buildings',
    option: () => ['--buildings', 'block.geojson'],
    keywords: () => ({ buildings: 'block.geojson' }),
    lay: async (ground) => (await shadecast.withBuildings(ground, collection(proposed))).terrain,
  },
  'a GeoPackage': {
    needs: ['GDAL'],
    get files() {
      return converted(collection(blockAt(0, { height: HEIGHT })), 'block.gpkg', '-t_srs', 'EPSG:25832');
    },
    layer: 'buildings',
    option: () => ['--buildings', 'block.gpkg'],
    keywords: () => ({ buildings: 'block.gpkg' }),
    lay: async (ground, folder) => (await shadecast.withBuildings(ground, join(folder, 'block.gpkg'))).terrain,
  },
  lidar: {
    files: lidar(),
    layer: 'elevation',
    option: () => ['--overlay', 'lidar.asc'],
    keywords: () => ({ dem: 'lidar.asc', surroundings: app.services.elevation }),
    lay: async (ground, folder) => shadecast.overlay(await shadecast.openElevation(join(folder, 'lidar.asc')), ground),
  },
  'a point cloud': {
    files: { 'cloud.las': lasOf([-40, -40, 40, 40], 0.125, withBlock(BLOCK, HEIGHT)), 'cloud.prj': PLOT_PRJ },
    layer: 'elevation',
    option: () => ['--overlay', 'cloud.las'],
    keywords: () => ({ dem: 'cloud.las', surroundings: app.services.elevation }),
    lay: async (ground, folder) => shadecast.overlay(await shadecast.openElevation(join(folder, 'cloud.las')), ground),
  },
  trees: {
    files: fileOf({ height: HEIGHT }),
    layer: 'trees',
    option: () => ['--trees', 'block.geojson'],
    keywords: () => ({ trees: 'block.geojson' }),
    lay: async (ground) => (await shadecast.withTrees(ground, collection(blockAt(0, { height: HEIGHT })))).terrain,
    crown: { underside: HEIGHT / 4, passing: 0.5 },
  },
  'a proposal': {
    files: fileOf(proposed.properties),
    drawn: [proposed],
    option: () => ['--scene', 'block.geojson'],
    keywords: () => ({ proposal: 'block.geojson' }),
    lay: (ground) => shadecast.withProposal(ground, collection(proposed)),
  },
};

/** The hours that the block takes from the spot, by geometry alone. */
function hoursTaken(spot, { underside = 0, passing = 0 } = {}) {
  let taken = 0;
  for (let time = +MIDNIGHT; time < NEXT_MIDNIGHT; time += 10_000) {
    const { altitude, azimuth } = shadecast.sunPosition(new Date(time), spot);
    const way = toward(altitude, azimuth);
    const ends = [0, 1, 2].map((axis) => [[BLOCK[0], BLOCK[1], underside][axis], [BLOCK[2], BLOCK[3], HEIGHT][axis]]);
    const spans = ends.map((pair, axis) => pair.map((end) => end / way[axis]).sort((a, b) => a - b));
    const isMet = Math.max(0, ...spans.map(([enters]) => enters)) < Math.min(...spans.map(([, leaves]) => leaves));
    if (altitude > 0 && isMet) taken += (1 - passing) / 360;
  }
  return taken;
}

const hoursIn = (text) => Number(/(\d+)\sh/.exec(text)?.[1] ?? 0) + Number(/(\d+)\smin/.exec(text)?.[1] ?? 0) / 60;
function rowIn(csv) {
  const [names, cells] = String(csv)
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  return Object.fromEntries(names.map((name, at) => [name, cells[at]]));
}
/** The last value of a study's first row of mean hours, which is that after the proposal. */
const gardenHoursIn = (html) =>
  hoursIn(
    /Mean sun on.*?<\/tr>/s
      .exec(html)[0]
      .match(/\d+\sh\s\d+\smin/g)
      .at(-1),
  );

async function inNode(source, folder, spot) {
  const terrain = await source.lay(await shadecast.Terrain.open(app.services.elevation), folder);
  const place = await shadecast.surveyPlace(terrain, spot);
  return {
    hours: place.hours(MIDNIGHT, NEXT_MIDNIGHT),
    range: place.hoursRange(MIDNIGHT, NEXT_MIDNIGHT),
    states: [NINE, NOON].map((time) => place.inSun(new Date(time))),
  };
}

async function onTheCommandLine(source, folder, spot) {
  const program = process.env.SHADECAST_BIN ?? repo('target/debug/shadecast');
  const common = ['--offline', '--cache-dir', 'cache', '--dem', app.services.elevation, '--timezone', ZONE];
  const run = (...words) => promisify(execFile)(program, [...words, ...common], { cwd: folder });
  const written = async (...words) => (await run(...words), readFileSync(join(folder, words.at(-1)), 'utf8'));
  const markers = async (...when) =>
    rowIn(await written('markers', 'spot.csv', ...source.option(), ...when, '-o', 'out.csv'));
  const point = JSON.parse(
    (await run('point', `--at=${spot.lng},${spot.lat}`, '--date', DAY, '--json', ...source.option())).stdout,
  );
  const states = [(await markers('--time', NINE)).in_sun === 'true', (await markers('--time', NOON)).in_sun === 'true'];
  // The scene has its files and its proposal, but not the basemap.
  const ofBasemap = source.isGuessed ? source.option() : [];
  const study = JSON.parse(await written('study', 'plot.shadecast', ...ofBasemap, '-o', 'study.json'));
  return {
    point: { hours: point.sun_hours, range: point.sun_hours_range },
    markers: { ...answerIn(await markers('--date', DAY)), states },
    study: { hours: study.gardens[0].sun[1].mean_hours },
  };
}

const answerIn = (row) => ({
  hours: Number(row.sun_hours),
  range: [row.sun_hours_low ?? row.sun_hours, row.sun_hours_high ?? row.sun_hours].map(Number),
  standsOn: row.stands_on,
});

const PYTHON = `
import json, sys, geopandas, shadecast
layers, (lng, lat), day, times = json.loads(sys.argv[1])
spot = geopandas.GeoSeries.from_xy([lng], [lat], crs=4326)
row = shadecast.sun_hours(places=spot, start=day, progress=False, **layers).iloc[0]
states = [bool(shadecast.in_sun(places=spot, time=time, progress=False, **layers).in_sun[0]) for time in times]
span = shadecast.survey(at=(lng, lat), **layers).hours_range(day)
print(json.dumps({"hours": row.sun_hours, "range": span, "states": states, "standsOn": row.stands_on}))
`;

async function inPython(source, folder, { lng, lat }) {
  const question = [{ dem: app.services.elevation, ...source.keywords() }, [lng, lat], DAY, [NINE, NOON]];
  const program = process.env.SHADECAST_PYTHON ?? repo('target/python/bin/python');
  const env = { ...process.env, PYTHONPATH: repo('python'), SHADECAST_OFFLINE: '1', SHADECAST_CACHE_DIR: 'cache' };
  const { stdout } = await promisify(execFile)(program, ['-c', PYTHON, JSON.stringify(question)], { cwd: folder, env });
  return JSON.parse(stdout);
}

async function inTheApp(name, scene, spot) {
  const page = await app.open('', { config: SHIPPED, viewport: { width: 900, height: 600 } });
  await openInData(page, { 'plot.shadecast': scene });
  await page.waitForURL(/opacity=1/);
  const link = (time) => `map=18/${spot.lat}/${spot.lng}&t=${time}&color=0000ff&opacity=1`;
  const found = { picture: { states: [] }, marker: { states: [] }, pin: { states: [] } };

  await page.getByRole('button', { name: /^Markers:/ }).click();
  for (const time of [NINE, NOON]) {
    await app.go(page, link(time));
    const count = page.getByRole('group', { name: 'Count' });
    await count.getByText(`${time === NINE ? 0 : 1} in shade, 0 unknown`).waitFor();
    found.marker.states.push(rowIn((await download(page, button(page, 'CSV'))).bytes).in_sun === 'true');
    await settled(page);
    // Beside the marker's own dot.
    const { x, y } = await page.evaluate((at) => window.shadecast.map.project(at), spot);
    const [red, , blue] = pixel(await mapPicture(page), x + 14, y);
    found.picture.states.push(blue - red < 60);
  }
  await page.getByRole('combobox', { name: 'Sun over' }).selectOption('day');
  found.export = answerIn(rowIn((await download(page, button(page, 'Hours, CSV'))).bytes));

  for (const time of [NINE, NOON]) {
    await app.go(page, `t=${time}&pin=${spot.lat}/${spot.lng}`);
    const headline = await region(page, 'Place').locator('.stack:not([aria-busy=true]) > .headline').innerText();
    found.pin.hours = hoursIn(headline);
    found.pin.states.push(headline.includes('In sun'));
  }
  await settled(page);
  await screenshot(page, `every-path/${name.replaceAll(' ', '-')}`);

  await showData(page);
  await button(page, 'Trees, models, proposal and study').click();
  found.study = { hours: gardenHoursIn((await download(page, button(page, 'Make the study'))).bytes.toString()) };
  assert.deepEqual(page.problems, []);
  return found;
}

for (const [name, source] of Object.entries(SOURCES)) {
  test(`a block from ${name} takes the same sun by every path`, needs('Python', ...(source.needs ?? [])), async () => {
    const { north = 0, files = {}, drawn = [] } = source;
    const [lng, lat] = lngLatAt(0, north).map((degrees) => Number(degrees.toFixed(6)));
    const spot = { lng, lat };
    const table = { 'spot.csv': `lon,lat\n${lng},${lat}\n` };
    const layerOf = (kind, own) => ({
      kind,
      files: Object.keys(own).map((name) => ({ name, path: name })),
      settings: {},
    });
    const garden = block([-0.05, north - 0.05, 0.05, north + 0.05], { kind: 'garden', name: 'Spot' });
    const manifest = {
      format: 'shadecast-scene',
      version: 1,
      link: `map=18/${lat}/${lng}&t=${NOON}&color=0000ff&opacity=1`,
      drawn: collection(garden, ...drawn),
      layers: [...(source.layer ? [layerOf(source.layer, files)] : []), layerOf('markers', table)],
    };
    const scene = Buffer.from(await zipOf(manifest, { ...files, ...table }));
    const folder = mkdtempSync(output('every-path/files-'));
    for (const [file, content] of Object.entries({ ...files, ...table, 'plot.shadecast': scene })) {
      writeFileSync(join(folder, file), content);
    }

    const named = (path, answers) => Object.entries(answers).map(([part, answer]) => [`${path}: ${part}`, answer]);
    const node = await inNode(source, folder, spot);
    const answers = [
      ['Python', await inPython(source, folder, spot)],
      ...named('the command line', await onTheCommandLine(source, folder, spot)),
      ...named('the app', await inTheApp(name, scene, spot)),
    ];

    const open = await shadecast.surveyPlace(await shadecast.Terrain.open(app.services.elevation), spot);
    const exact = open.hours(MIDNIGHT, NEXT_MIDNIGHT) - hoursTaken(spot, source.crown);
    // Vector tiles round a corner to 0.2 m, and a wall in lidar is a ramp of one cell.
    assertWithin(60 * (node.hours - exact), 4, `minutes from the exact sun, with a block from ${name}`);
    assert.equal(node.range[1] - node.range[0] > 1, !!source.isGuessed);
    for (const [path, answer] of [['Node', node], ...answers]) {
      const { hours = node.hours, range = node.range, states = [true, false], standsOn = 'ground' } = answer;
      const misses = [hours - node.hours, range[0] - node.range[0], range[1] - node.range[1]];
      assertWithin(60 * Math.max(...misses.map(Math.abs)), 0.6, `minutes between Node and ${path}`);
      assert.deepEqual([states, standsOn], [[true, false], 'ground'], path);
    }
  });
}
