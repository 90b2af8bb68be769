/** A failure reaches the caller with its cause and a remedy. It never becomes an empty answer, or UTC. */

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { after, before, test } from 'node:test';
import { promisify } from 'node:util';
import * as shadecast from '../lib/index.js';
import { WebTerrain } from '../wasm/shadecast.js';
import loadAnswers from '../wasm/shadecast_answers.js';
import { weatherFile } from './support/files.mjs';
import { repo } from './support/folders.mjs';
import { serve } from './support/server.mjs';

const VALLEY = { lng: -84.25, lat: 36.28 };
const ROWS = { lng: [VALLEY.lng], lat: [VALLEY.lat] };
const VIEW = { bounds: [-84.26, 36.27, -84.24, 36.28], width: 8, height: 5 };
const DAY = [new Date('2026-12-21T00:00-05:00'), new Date('2026-12-22T00:00-05:00')];
const PANEL = { tilt: 30, azimuth: 180, year: 2026 };
let server, sample, place;

before(async () => {
  server = await serve({ '/': repo('tiles-cache/sample') });
  sample = await shadecast.Terrain.open(`${server.url}/tiles.json`);
  place = await shadecast.surveyPlace(sample, VALLEY);
});
after(() => server.close());

test('whatever reads a clock refuses an unknown zone by its name', async () => {
  const timeZone = 'Europe/Atlantis';
  const table = await shadecast.readPoints(new Blob([`lon,lat\n${VALLEY.lng},${VALLEY.lat}`]));
  const hours = await shadecast.sunHours(sample, table, { from: DAY[0], to: DAY[1] });
  const weather = await shadecast.readWeather(Buffer.from(weatherFile()));
  const garden = {
    type: 'Feature',
    properties: { kind: 'roof' },
    geometry: { type: 'Point', coordinates: [-84.25, 36.28] },
  };
  const questions = {
    report: async () => place.report(DAY, 'csv', timeZone),
    warnings: async () => place.warnings(...DAY, timeZone),
    calendar: () => shadecast.reportPlace(place, DAY, 'ics', { timeZone }),
    hours: () => shadecast.sunHours(sample, ROWS, { date: DAY[0], timeZone }),
    export: () => table.exportHours(hours, 'csv', { timeZone }),
    raster: () => shadecast.sunRaster(sample, { ...VIEW, measure: 'hours', date: DAY[0], timeZone }),
    energy: () => shadecast.hourlyEnergyCsv(place, weather, PANEL, timeZone),
    line: () => shadecast.alignmentLine(sample, { target: VALLEY, from: DAY[0], to: DAY[1], timeZone }),
    study: () => shadecast.study(sample, { type: 'FeatureCollection', features: [garden] }, { timeZone }),
  };
  const expected = { name: 'RangeError', code: 'time-zone', message: /"Europe\/Atlantis".*Give an IANA zone/ };
  for (const [name, question] of Object.entries(questions)) await assert.rejects(question, expected, name);
});

test('a clock that throws or names no offset fails the answer, and is not taken for UTC', (t) => {
  const report = () => place.report(DAY, 'csv', 'America/New_York');
  assert.match(report(), /T\d\d:\d\d:\d\d-05:00/);
  const format = t.mock.getter(Intl.DateTimeFormat.prototype, 'format', () => () => '12/21/2026, EST');
  assert.throws(report, { code: 'time-zone', message: /"12\/21\/2026, EST" has no offset/ });
  format.mock.mockImplementation(() => () => assert.fail('The zone data is missing'));
  assert.throws(report, { code: 'time-zone', message: /The zone data is missing/ });
});

test('clocks keep half hours, and a day is as long as its zone has it', async () => {
  assert.match(place.report(DAY, 'csv', 'Asia/Kolkata'), /T\d\d:\d\d:\d\d\+05:30/);
  assert.match(place.report(DAY, 'csv'), /T\d\d:\d\d:\d\d\+00:00/);
  // Havana's clocks skip from midnight to 01:00 on this day.
  const [from, to] = [new Date('2026-03-08T01:00-04:00'), new Date('2026-03-09T00:00-04:00')];
  const high = { ...ROWS, height: 5000 };
  const day = await shadecast.sunHours(sample, high, {
    date: new Date('2026-03-08T18:00Z'),
    timeZone: 'America/Havana',
  });
  assert.deepEqual(day, await shadecast.sunHours(sample, high, { from, to }));
});

test('a member of the wrong type is named', async () => {
  await assert.rejects(shadecast.surveyPlace(sample, VALLEY, { height: '2 m' }), {
    name: 'TypeError',
    message: /`height` is wrong: invalid type: string "2 m"/,
  });
  await assert.rejects(shadecast.surveyPlace(sample, { lon: -84.25, lat: 36.28 }), /`lng` is wrong/);
  await assert.rejects(shadecast.weatherEnergy(place, { name: 'Somerset' }, PANEL), /missing field `lng`/);
  assert.throws(() => place.energy({ ...PANEL, year: 2026.5 }), /`year` is wrong/);
});

test('refusing a value leaks no memory', async () => {
  const { memory } = await loadAnswers();
  const refuse = (times) => {
    for (let time = 0; time < times; time++) assert.throws(() => place.energy({ ...PANEL, tilt: 'x'.repeat(100_000) }));
  };
  refuse(10);
  const size = memory.buffer.byteLength;
  refuse(1000);
  assert.equal(memory.buffer.byteLength, size);
});

test('a raster whose band does not fit its cells is not written', async () => {
  const raster = await shadecast.sunRaster(sample, { ...VIEW, date: DAY[0] });
  await assert.rejects(shadecast.toGeoTiff({ ...raster, values: raster.values.slice(8) }), /32 values for 40 cells/);
});

test('buildings that cannot be read in another thread are an error, not an empty town', async (t) => {
  const outline = [0, 1, 2, 0].map((corner) => [VALLEY.lng + (corner & 1) / 5000, VALLEY.lat + (corner >> 1) / 5000]);
  const house = { type: 'Feature', properties: { height: 9 }, geometry: { type: 'Polygon', coordinates: [outline] } };
  const { terrain } = await shadecast.withBuildings(sample, house);
  // An overlay of heights is made on the page, which so hands the buildings on to each worker.
  const town = shadecast.withHeights(terrain, sample);
  const { intoRemoteTile } = WebTerrain.prototype;
  t.mock.method(WebTerrain.prototype, 'intoRemoteTile', async function (...request) {
    const tile = await intoRemoteTile.apply(this, request);
    if (tile.content.Things) tile.content.Things.ring_corners = new Float64Array();
    return tile;
  });
  await assert.rejects(shadecast.surveyPlace(town, VALLEY), /another thread's copy cannot be read; serve all/);
});

/** What a new Node process prints of a job's error, if its workers are of the class that `patch` makes of Node's. */
async function errorWithWorkers(patch) {
  const code = `const threads = process.getBuiltinModule('node:worker_threads');
    threads.Worker = (${patch})(threads.Worker);
    const { readPoints } = await import(${JSON.stringify(import.meta.resolve('../lib/index.js'))});
    await readPoints(new Blob(['lat,lon\\n1,2'])).catch(({ code, message }) => console.log(code, message));`;
  return (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', code])).stdout;
}

test('in Node, a worker that cannot start or that crashes fails its job', async () => {
  const forbidden = () =>
    class {
      constructor() {
        throw new Error('Access to this API has been restricted');
      }
    };
  assert.match(await errorWithWorkers(forbidden), /^worker-failed A worker could not start: Access.*--allow-worker/);

  const crashing = (Worker) =>
    class extends Worker {
      postMessage(message, transfer) {
        if (message.m === 'run') this.emit('error', new Error('out of memory'));
        else super.postMessage(message, transfer);
      }
    };
  assert.match(await errorWithWorkers(crashing), /^worker-failed A worker failed: out of memory\. If memory ran out/);
});
