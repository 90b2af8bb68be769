/** What needs no browser: coordinates, the calendar and notices. */

import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { test } from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import { appModules } from './support/logic.mjs';

const load = await appModules(
  'logic',
  'features/search/coordinates.ts',
  'kit/text/calendar.ts',
  'kit/text/format.ts',
  'kit/work/notices.ts',
  'kit/work/resource.ts',
  'kit/state/owned.ts',
  'kit/map/opening.ts',
);
const app = await load();
const read = (text) => app.positionText(app.parseCoordinates(text));
const INNSBRUCK = '47.26000° N, 11.39000° E';
const SANTIAGO = '33.45000° S, 70.66000° W';

test('postcodes and names with a stop and a slash are left to the search', () => {
  for (const text of ['100-0001', '114 55', '00-950', 'St.Anton/Arlberg', 'st.anton/arlberg', 'St.Veit/Glan']) {
    assert.equal(app.parseCoordinates(text), null, text);
  }
  assert.throws(() => read('goo.gl/AbC123'), /holds no coordinates/);
});

test('coordinates are read in their usual spellings', () => {
  for (const [text, position] of [
    ['47.26, 11.39', INNSBRUCK],
    ['(47.26 11.39)', INNSBRUCK],
    ['47,26; 11,39', INNSBRUCK],
    ['47,26,11,39', INNSBRUCK],
    ['47°15\'36"N 11°23\'24"E', INNSBRUCK],
    ['47° 15′ 36″, 11° 23′ 24″', INNSBRUCK],
    ['N 47° 15.600 E 011° 23.400', INNSBRUCK],
    ['11.39E 47.26N', INNSBRUCK],
    ['lat: 47.26, lon: 11.39', INNSBRUCK],
    ['lon=11.39 lat=47.26', INNSBRUCK],
    ['−33.45 −70.66', SANTIAGO],
    ['33.45 s, 70.66 w', SANTIAGO],
    ['170.14, -43.6', '43.60000° S, 170.14000° E'],
    ['-0 30, -0 15', '0.50000° S, 0.25000° W'],
  ])
    assert.equal(read(text), position, text);
  for (const text of ['95, 200', '47 75 N 11 10 E', '47N 11N']) assert.throws(() => read(text), /not on the earth/);
  for (const text of ['Innsbruck', 'St. Anton', '10 Downing St', '6020', 'Frankfurt a.M./Main'])
    assert.equal(app.parseCoordinates(text), null, text);
});

test('a sign counts wherever it stands, and whichever dash it is', () => {
  for (const text of ['- 33.45, - 70.66', '–33.45 — 70.66', 'lat: - 33.45 lon: - 70.66', '‑33,45; ‐\u00a070,66'])
    assert.equal(read(text), SANTIAGO, text);
  assert.equal(read('47.268, - 11.393'), '47.26800° N, 11.39300° W');
  for (const text of ['+ 47.26, + 11.39', '47.26 N - 11.39 E']) assert.equal(read(text), INNSBRUCK, text);
});

test('a link gives its place, and the middle of its view only if it has none', () => {
  const [google, osm] = ['https://www.google.com/maps', 'https://www.openstreetmap.org/'];
  for (const link of [
    `${google}/place/Goldenes+Dachl/@-33.4,-70.6,12z/data=!3m1!4b1!4m6!3m5!1s0x479d:0x1!8m2!3d-33.45!4d-70.66!16z`,
    `${google}/place/X/@1,2,9z/data=!4m9!1m2!8m2!3d47.26!4d11.39!3m5!8m2!3d-33.45!4d-70.66`,
    `${google}/place/-33.45,-70.66/@1,2,9z`,
    `${google}/search/-33.45,+-70.66?entry=tts`,
    `${google}/search/?api=1&query=-33.45%2C%20-70.66`,
    `${google}/@-33.45,-70.66,12z`,
    'maps.google.com/?ll=1,2&q=loc:-33.45,-70.66',
    `${osm}?mlat=-33.45&mlon=-70.66#map=12/1/2`,
    `${osm}?mlon=-70.66&zoom=3&mlat=-33.45#map=12/1/2`,
    `${osm}#map=12/-33.45/-70.66`,
    'https://maps.apple.com/place?coordinate=-33.45%2C-70.66&name=100%25',
    'https://www.bing.com/maps?cp=1~2&sp=point.-33.45_-70.66_Here',
    'https://example.org/shade/#map=9/1/2&pin=-33.45/-70.66',
    'geo:-33.45,-70.66?z=12',
    'geo:0,0?q=-33.45,-70.66(Here)',
  ])
    assert.equal(read(link), SANTIAGO, link);
  assert.throws(() => read('https://maps.app.goo.gl/AbC123'), /holds no coordinates/);
});

test('stepping through a year keeps the clock time, also past a day that lacks it', () => {
  for (const [zone, clock, skipped] of [
    ['Europe/Vienna', '02:30', '29 March 2026 03:30'],
    ['America/Santiago', '00:15', '6 September 2026 01:15'],
    ['Australia/Lord_Howe', '02:10', '4 October 2026 02:40'],
  ]) {
    let time = app.parseInstant(`2026-01-01T${clock}`, zone);
    const others = [];
    for (let day = 2; day <= 365; day++) {
      time = app.onDayOfYear(time, zone, day);
      if (app.clockText(time, zone) !== clock) others.push(`${app.dateText(time, zone)} ${app.clockText(time, zone)}`);
    }
    assert.deepEqual(others, [skipped]);
  }
});

test('the years 1900 to 2100 are whole in every zone, and a moment that does not exist is named', () => {
  for (const zone of ['Pacific/Kiritimati', 'Asia/Tokyo', 'Pacific/Honolulu']) {
    for (const text of ['1900-01-01T00:00', '2100-12-31T23:59']) {
      const [time, { from, to }] = [app.parseInstant(text, zone), app.yearsIn(zone)];
      assert.ok(from <= time && time < to && !app.momentProblem(text, zone), `${text} in ${zone}`);
    }
    for (const text of ['1899-12-31T23:59', '2101-01-01T00:00', '20260-01-01T00:00'])
      assert.match(app.momentProblem(text, zone), /1900 to 2100/);
  }
  assert.match(app.momentProblem('', 'UTC'), /no such date/);
  assert.match(app.momentProblem('2026-03-29T02:30', 'Europe/Vienna'), /skip 02:30/);
  assert.equal(app.momentProblem('2026-10-25T02:30', 'Europe/Vienna'), undefined);
});

test('a dismissed notice of a standing state stays away, and the answer to a new try does not', () => {
  const shownAgain = (text, extras) => {
    app.notify('topic', text, extras);
    app.dismiss(app.notices.value[0]);
    app.withdraw('topic');
    app.notify('topic', text, extras);
    return app.notices.value.length > 0;
  };
  assert.equal(shownAgain('Tiles are missing.', { standing: true }), false);
  assert.equal(shownAgain('The export failed.'), true);
});

test('owned state goes back to its usual values each time that its owner goes, and not while that only changes', () => {
  const owner = new app.OwnedState().signal(null);
  const owned = new app.OwnedState();
  const height = owned.signal(0);
  app.whenGone(() => owner.value, owned.forget);
  for (const name of ['first', 'second']) {
    owner.value = name;
    height.value = 12;
    owner.value = `${name}, moved`;
    assert.equal(height.value, 12);
    owner.value = null;
    assert.equal(height.value, 0);
  }
});

test('an old answer stands in for a pending one about the same subject, and never about another', async () => {
  const state = new app.OwnedState();
  const route = state.signal('ridge');
  const pace = state.signal(5);
  const walk = app.resource(async () => `${route.value} at ${pace.value}`, route);
  await app.freshAnswer(walk);
  pace.value = 3;
  assert.deepEqual(walk.value, { value: 'ridge at 5', pending: true });
  route.value = 'valley';
  assert.deepEqual(walk.value, { value: undefined, pending: true });
  assert.equal(await app.freshAnswer(walk), 'valley at 3');
});

/** A new visit whose shade never comes to rest, with a clock and frames that move only when the test moves them. */
async function opening(t) {
  const { afterFirstShade } = await load();
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const requests = [];
  globalThis.requestAnimationFrame = (call) => requests.push(call);
  t.after(() => delete globalThis.requestAnimationFrame);
  const shade = Object.assign(new EventEmitter(), { whenIdle: () => new Promise(() => {}) });
  const turnCame = afterFirstShade(shade).then(() => true);
  const frame = () => requests.splice(0).forEach((call) => call());
  return { shade, frame, hasControls: () => Promise.race([turnCame, turn(false)]) };
}

test('the controls wait for the first shade, and for two frames in which it reaches the screen', async (t) => {
  const { shade, frame, hasControls } = await opening(t);
  const seen = [];
  for (const step of [frame, frame, () => shade.emit('shaded'), frame, frame]) {
    step();
    seen.push(await hasControls());
  }
  assert.deepEqual(seen, [false, false, false, false, true]);
});

test('without any shade, the controls come within a second', async (t) => {
  const { hasControls } = await opening(t);
  assert.equal(await hasControls(), false);
  t.mock.timers.tick(1000);
  assert.equal(await hasControls(), true);
});
