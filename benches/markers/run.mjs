// Markers beside deck.gl's ScatterplotLayer and regl-scatterplot, at one size in one Chromium.
import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { bundlePage, launch, openPage, repo, screenshot, serve } from '../../www/tests/support/index.mjs';
import { meterGpu } from '../meter.mjs';

const [ROUNDS, SECONDS] = [3, 2];
const { values } = parseArgs({ options: { size: { type: 'string', default: '6' }, json: { type: 'boolean' } } });

execFileSync('npm', ['install', '--no-package-lock', '--silent'], { cwd: repo('benches/markers'), stdio: 'inherit' });
const server = await serve({ '/': await bundlePage('benches/markers/page.js'), '/sample': repo('tiles-cache/sample') });
const browser = await launch();
const page = await openPage(browser, `${server.url}/?size=${values.size}`, {
  viewport: { width: 1280, height: 800 },
  before: meterGpu,
});

const rows = [];
for (const markers of [100_000, 1_000_000]) {
  // The contenders take turns, so that a busy spell of the machine does not fall on one alone.
  const best = new Map();
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of await page.evaluate(() => window.contenders)) {
      await page.reload();
      const result = await page.evaluate((entry) => window.race(...entry), [name, markers, SECONDS]);
      if (round === 0) await screenshot(page, `bench/${markers}-${name.replaceAll(/\W+/g, '-')}`);
      if (round === 0 || result.ms < best.get(name).ms) best.set(name, result);
    }
  }
  const [ours] = best.values();
  for (const [name, { ms, bytes }] of best) {
    const memory = bytes > 0 && { 'GPU bytes a marker': +bytes.toFixed(1) };
    rows.push({ markers, name, 'frame ms': +ms.toFixed(1), ratio: +(ms / ours.ms).toFixed(2), ...memory });
  }
}
console.log(await page.evaluate(() => window.rendererName()));
console.table(rows);
if (values.json) console.log(JSON.stringify(rows));
await Promise.all([browser.close(), server.close()]);
