/** A scene with every kind of layer is saved by the app as it ships, and has the same figures by every front end. */

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ask, openScene } from '../lib/index.js';
import { button, download, settled, SHIPPED, useApp } from './support/app.mjs';
import { test } from './support/in-chromium.mjs';
import { output, repo, screenshot } from './support/index.mjs';
import { needs } from './support/needs.mjs';
import { madeUpWorld } from './support/services.mjs';
import { openInData, region, showData, zipOf } from './support/steps.mjs';
import { block, collection, HOME, HOUSE_OBJ, levelGrid, lngLatAt, PLOT_CRS, point } from './support/town.mjs';

const [DAY, ZONE] = ['2026-03-21', 'Europe/Vienna'];
const AT = { lon: HOME.lng, lat: HOME.lat };

/** The basemap has one building without a height, which the scene gives 14 m. */
const app = useApp(madeUpWorld(collection(block([-50, -12, -30, 2], {}))));

const FILES = {
  // The finer one was opened first, and still lies on top.
  'fine.asc': levelGrid(40, 1, 602),
  'coarse.asc': levelGrid(40, 8, 601),
  'hedge.asc': levelGrid(4, 1, 9, [14, -3]),
  'town.geojson': JSON.stringify(
    collection(block([-6, 6, 6, 14], { name: 'House' }), block([25, -8, 35, 0], { height: 12 })),
  ),
  'trees.geojson': JSON.stringify(collection(point(-9, -7, { height: 12, diameter: 5 }))),
  'old.obj': HOUSE_OBJ,
  'new.obj': HOUSE_OBJ,
};

const layer = (kind, name, settings) => ({ kind, files: name ? [{ name, path: name }] : [], settings });
function placing(east, north, existing) {
  const [lng, lat] = lngLatAt(east, north);
  return { lng, lat, turn: 20, raise: 0, scale: 1.5, up: 'y', existing };
}

const MANIFEST = {
  format: 'shadecast-scene',
  version: 1,
  link: `map=18/${HOME.lat}/${HOME.lng}&t=${DAY}T11:00:00Z&pin=${HOME.lat}/${HOME.lng}`,
  layers: [
    layer('elevation', 'fine.asc', { holds: 'ground', crs: PLOT_CRS }),
    layer('elevation', 'coarse.asc', { holds: 'ground', crs: PLOT_CRS }),
    layer('elevation', 'hedge.asc', { holds: 'heights', crs: PLOT_CRS }),
    layer('buildings', 'town.geojson', { defaultHeight: 7 }),
    layer('shade', '', { untaggedHeight: 14 }),
    layer('trees', 'trees.geojson', {}),
    layer('foliage', '', { transmission: [0.1, 0.3] }),
    layer('model', 'old.obj', placing(-22, -22, true)),
    layer('model', 'new.obj', placing(0, -10, false)),
    layer('study', '', { title: 'Every layer', dates: [DAY], times: ['12:00'] }),
  ],
  drawn: collection(
    point(30, -4, { kind: 'lower', name: 'Barn', height: 3 }),
    point(-22, -22, { kind: 'height', name: 'Old house', height: 25, existing: true }),
    point(0, 6, { kind: 'window', name: 'Kitchen', height: 1.6, facing: 180 }),
    block([-0.5, -0.5, 0.5, 0.5], { kind: 'garden', name: 'Lawn' }),
  ),
};

const PYTHON = `
import json, sys, shadecast
dem, buildings, at, day = json.loads(sys.argv[1])
scene = shadecast.Terrain(dem, scene="saved.shadecast", buildings=buildings)
takers = shadecast.survey(scene, tuple(at)).takers(day[:4])
print(json.dumps({"study": shadecast.study(scene, progress=False).figures, "takers": list(takers.hours)}))
`;

/** A study's tables, without the list of data, in which each front end has its own name for the basemap. */
const tablesIn = (html) => String(html).match(/<table.*?<\/table>/gs);

/** JavaScript has `undefined` for `null`, and wasm's sines differ from the system's in their last digits. */
const toSixDecimals = (answer) =>
  JSON.parse(
    JSON.stringify(answer, (_, value) => (typeof value === 'number' ? value.toFixed(6) : (value ?? undefined))),
  );

test(
  'a scene that the app has saved has the same figures in the app, the command line, Node and Python',
  needs('Python'),
  async () => {
    const page = await app.open('', { config: SHIPPED, viewport: { width: 900, height: 600 } });
    await openInData(page, { 'plot.shadecast': Buffer.from(await zipOf(MANIFEST, FILES)) });
    await page.waitForURL(/pin=/);
    await settled(page);
    await showData(page);
    const folder = mkdtempSync(output('one-scene/files-'));
    writeFileSync(join(folder, 'saved.shadecast'), (await download(page, button(page, 'Save scene'))).bytes);
    await button(page, 'Trees, models, proposal and study').click();
    const appsPage = (await download(page, button(page, 'Make the study'))).bytes;
    await screenshot(page, 'one-scene/app');
    await app.go(page, `t=${DAY}T11:00:00Z&pin=${HOME.lat}/${HOME.lng + 1e-9}`);
    const headline = await region(page, 'Place').locator('.stack:not([aria-busy=true]) > .headline').innerText();
    await page.getByRole('radio', { name: 'Export', exact: true }).check();
    const appsPlace = JSON.parse((await download(page, button(page, 'This day, JSON'))).bytes);
    assert.deepEqual(page.problems, []);

    const { elevation, buildings } = app.services;
    const env = { ...process.env, PYTHONPATH: repo('python'), SHADECAST_OFFLINE: '1', SHADECAST_CACHE_DIR: 'cache' };
    const run = async (program, ...words) => (await promisify(execFile)(program, words, { cwd: folder, env })).stdout;
    const scene = ['--scene', 'saved.shadecast', '--dem', elevation, '--buildings', buildings];
    const command = (...words) => run(process.env.SHADECAST_BIN ?? repo('target/debug/shadecast'), ...words, ...scene);
    const written = async (name) => (await command('study', '-o', name), readFileSync(join(folder, name), 'utf8'));
    const study = JSON.parse(await written('study.json'));
    const place = JSON.parse(await command('point', `--at=${AT.lon},${AT.lat}`, '--date', DAY, '--takers', '--json'));

    const kinds = 'elevation overlay overlay heights buildings buildings trees model model';
    assert.equal(place.sources.map(({ kind }) => kind).join(' '), kinds);
    assert.equal(place.elevation_m, 602);
    for (const taking of ['building', 'tree', 'surface'])
      assert.ok(
        place.takers.some(({ kind }) => kind === taking),
        taking,
      );
    const [before, after] = study.gardens[0].sun;
    assert.ok(before.mean_hours > after.mean_hours + 1, JSON.stringify(study.gardens));

    assert.deepEqual(tablesIn(appsPage), tablesIn(await written('study.html')));
    const [, hours, minutes] = /(?:(\d+)\sh)?\s?(\d+)\smin/.exec(headline);
    assert.equal(60 * Number(hours ?? 0) + Number(minutes), Math.round(60 * place.sun_hours));

    const dayOf = ({ days, warnings, assumptions, sources }) =>
      toSixDecimals([days, warnings, assumptions, sources.length]);
    assert.deepEqual(dayOf(appsPlace), dayOf(place));

    const opened = await openScene(join(folder, 'saved.shadecast'), {
      elevation,
      layers: [{ kind: 'building-tiles', source: buildings }],
    });
    const inNode = (query) => ask(opened, query, { timeZone: ZONE });
    assert.deepEqual(toSixDecimals(await inNode({ ask: 'study' })), toSixDecimals(study));
    const nodesPlace = await inNode({ ask: 'place', at: AT, period: { from: DAY }, takers: true });
    const figuresOf = (answer) =>
      toSixDecimals({ ...answer, takers: answer.takers.map(({ label, hours }) => [label, hours]) });
    assert.deepEqual(figuresOf(nodesPlace), figuresOf(place));

    const python = process.env.SHADECAST_PYTHON ?? repo('target/python/bin/python');
    const inPython = JSON.parse(
      await run(python, '-c', PYTHON, JSON.stringify([elevation, buildings, [AT.lon, AT.lat], DAY])),
    );
    assert.deepEqual(inPython, { study, takers: place.takers.map(({ hours }) => hours) });
  },
);
