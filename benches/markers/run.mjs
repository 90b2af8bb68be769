// Markers beside deck.gl's ScatterplotLayer and regl-scatterplot, at one size in one Chromium.
import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { bundlePage, launch, openPage, repo, screenshot, serve } from '../../www/tests/support/index.mjs';
import { meterGpu } from '../meter.mjs';

const SECONDS = 5;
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
  let ours;
  for (const name of await page.evaluate(() => window.contenders)) {
    await page.reload();
    const { ms, bytes } = await page.evaluate((entry) => window.race(...entry), [name, markers, SECONDS]);
    await screenshot(page, `bench/${markers}-${name.replaceAll(/\W+/g, '-')}`);
    ours ??= ms;
    const memory = bytes > 0 && { 'GPU bytes a marker': +bytes.toFixed(1) };
    rows.push({ markers, name, 'frame ms': +ms.toFixed(1), ratio: +(ms / ours).toFixed(2), ...memory });
  }
}
console.log(await page.evaluate(() => window.rendererName()));
console.table(rows);
if (values.json) console.log(JSON.stringify(rows));
await Promise.all([browser.close(), server.close()]);
