/** The study on paper. */

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { study, Terrain } from '../lib/index.js';
import { test } from './support/in-chromium.mjs';
import { launch, openPage, output, repo } from './support/index.mjs';

const [LNG, LAT] = [-84.25, 36.25];
const at = (east, north) => [LNG + east / 89_900, LAT + north / 110_950];
const feature = (geometry, properties) => ({ type: 'Feature', geometry, properties });
const ring = (west, south, east, north) => [
  at(west, south),
  at(east, south),
  at(east, north),
  at(west, north),
  at(west, south),
];

/** A pitched block, and twelve windows, a garden and a roof that crowd each other. */
const FEATURES = [
  feature({ type: 'Polygon', coordinates: [ring(-15, -25, 15, -12)] }, { kind: 'building', height: 14, roof_rise: 4 }),
  feature({ type: 'Polygon', coordinates: [ring(-8, -6, 8, 0)] }, { kind: 'garden' }),
  ...Array.from({ length: 12 }, (_, index) =>
    feature(
      { type: 'Point', coordinates: at(3 * (index >> 1) - 8, 1) },
      { kind: 'window', height: 2 + 3 * (index & 1), facing: 180 },
    ),
  ),
];

test('a printed study has its author and date, a heading and a key on each page of plans, and labels apart', async (t) => {
  const terrain = await Terrain.open(repo('tiles-cache/sample'));
  const options = {
    title: 'Mill </style> Lane',
    author: 'A & B',
    description: 'Six flats.\n<b>No lift</b>',
    timeZone: 'America/New_York',
  };
  const plans = { dates: ['2026-03-21'], times: ['10:00', '12:00', '14:00', '16:00'] };
  const html = await study(terrain, { type: 'FeatureCollection', features: FEATURES }, { ...options, ...plans });
  const browser = await launch();
  t.after(() => browser.close());
  const page = await openPage(browser, 'about:blank', { viewport: { width: 688, height: 1000 } });
  await page.setContent(html);
  assert.match(await page.locator('body').innerText(), /By A & B, \d+ \w+ 20\d\d[^]*Six flats\.\s+<b>No lift<\/b>/);
  writeFileSync(output('study/printed.pdf'), await page.pdf({ preferCSSPageSize: true }));

  const labels = await page.$$eval('#marks text', (all) =>
    all.map((text) => ({ text: text.textContent, ...DOMRect.fromRect(text.getBBox()).toJSON() })),
  );
  assert.equal(labels.filter(({ text }) => /^[WG]\d/.test(text)).length, 7);
  const meets = (a, b) =>
    a !== b && a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
  assert.deepEqual(
    labels.filter((a) => labels.some((b) => meets(a, b))),
    [],
  );
  assert.equal((await page.locator('#side1 .mesh').getAttribute('d')).split('M').length, 2);

  await page.emulateMedia({ media: 'print' });
  for (const font of ['10pt sans-serif', '15pt monospace']) {
    await page.addStyleTag({ content: `body, .key, figcaption { font: ${font} !important }` });
    const overflows = await page.$$eval('.shadows', (sheets) =>
      sheets.map((sheet) => [!!sheet.querySelector('h2 + .key'), sheet.scrollHeight - sheet.clientHeight]),
    );
    assert.deepEqual(
      overflows,
      [
        [true, 0],
        [true, 0],
      ],
      font,
    );
  }
});
