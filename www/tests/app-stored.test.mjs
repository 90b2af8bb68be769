/** What people stored with release 0.1.0 opens whole. The texts are as it wrote them: never change them. */

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { appModules } from './support/logic.mjs';

const load = await appModules(
  'stored',
  'shell/link.ts',
  'features/map/choices.ts',
  ...['mode', 'pin', 'time'].map((name) => `model/question/${name}.ts`),
  ...['basemap', 'view', 'workspace'].map((name) => `model/view/${name}.ts`),
  ...['config', 'preferences'].map((name) => `model/settings/${name}.ts`),
  'kit/work/notices.ts',
);

const CONFIG = {
  elevation: [
    { id: 'local', name: 'Local', source: 'tiles/tiles.json' },
    { id: 'rgb', name: 'RGB', source: { tiles: ['/rgb/{z}/{x}/{y}.png'], tileSize: 512, encoding: 'mapbox' } },
  ],
  basemaps: [{ id: 'plain', name: 'Plain', style: '/light.json', darkStyle: '/dark.json' }],
  search: null,
};

/** A new visit, to a site with this `config.json`, in a browser that holds `stored`. */
async function visit({ config = CONFIG, stored = {} } = {}) {
  Object.assign(globalThis, {
    matchMedia: () => ({ matches: false, addEventListener() {} }),
    localStorage: {
      getItem: (key) => stored[key] ?? null,
      setItem: (key, value) => (stored[key] = value),
      removeItem: (key) => delete stored[key],
    },
  });
  const app = await load();
  await app.loadConfig(Response.json(config));
  return app;
}

test('a released share link sets every field, and is written again as it was', async () => {
  const link =
    '#map=12.5/47.26812/11.39345/-40.5/60&tz=America/New_York&t=2026-12-21T15:04:05Z&mode=hours&period=range&days=45' +
    '&pin=47.3/11.412345&height=10.5&terrain=1&globe=1&dem=rgb&basemap=relief&color=aa00ff&opacity=0.8';
  const app = await visit();
  app.openLink(link);
  const expected = {
    view: { lat: 47.26812, lng: 11.39345, zoom: 12.5, bearing: -40.5, pitch: 60 },
    zone: 'America/New_York',
    time: Date.parse('2026-12-21T15:04:05Z'),
    mode: 'hours',
    period: 'range',
    rangeDays: 45,
    pin: { lat: 47.3, lng: 11.412345 },
    pinHeight: 10.5,
    terrain3d: true,
    globe: true,
    elevationId: 'rgb',
    basemapId: 'relief',
    shadeColor: '#aa00ff',
    shadeOpacity: 0.8,
    notices: [],
  };
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, app[name].value])), expected);

  for (const each of [
    link,
    '#map=11.6/36.3029/-84.2458&t=2026-09-23T13:00:00Z&dem=sample',
    '#map=15.25/47.2681234/11.3934567&t=2026-06-21T04:00:00Z&dem=https://example.org/%7Bz%7D/%7Bx%7D/%7By%7D.png%3Fkey%3Da%26b',
    '#map=3/21.3/-157.8&t=1900-01-01T00:00:00Z&mode=hours&period=year&basemap=plain',
    '#map=3/35.7/139.7&t=2100-12-31T23:59:59Z',
  ]) {
    app.openLink(each);
    assert.deepEqual([app.fragment.value, app.notices.value], [each, []]);
  }
});

test('a link with only a pin opens on it with its panel, at its own clock time', async () => {
  const app = await visit();
  app.openLink('#pin=-43.6/170.14&t=2026-08-23T11:36&place=Aoraki%20%2F%20Mount%20Cook');
  assert.equal(app.panel.value, 'place');
  assert.equal(
    app.fragment.value,
    '#map=13/-43.6/170.14&t=2026-08-22T23:36:00Z&pin=-43.6/170.14&place=Aoraki%20/%20Mount%20Cook',
  );
});

test('released preferences are taken, and stay stored', async () => {
  const saved = {
    'shadecast.theme': '"dark"',
    'shadecast.highQuality': 'true',
    'shadecast.highContrast': 'true',
    'shadecast.sunLines': 'false',
  };
  const stored = { ...saved };
  const { theme, highQuality, highContrast, sunLines } = await visit({ stored });
  assert.deepEqual(
    [theme, highQuality, highContrast, sunLines].map(({ value }) => value),
    ['dark', true, true, false],
  );
  assert.deepEqual(stored, saved);
});

test('a released config.json replaces the services that it names, and no others', async () => {
  const defaults = (await visit({ config: {} })).config.value;
  assert.deepEqual(
    defaults.elevation.map(({ id }) => id),
    ['aws', 'mapterhorn'],
  );
  for (const config of [CONFIG, { search: '/photon' }, { elevation: [], basemaps: [] }]) {
    const app = await visit({ config });
    assert.deepEqual([app.config.value, app.notices.value], [{ ...defaults, ...config }, []]);
  }
});
