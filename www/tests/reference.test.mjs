// The wasm module in Chromium against independent brute-force answers.
import assert from 'node:assert/strict';
import { hideFloatExtensions, reference, startLayers } from './layers.mjs';
import { needsShared, screenshot } from './support/index.mjs';
import { after, test } from './support/in-chromium.mjs';
import { assertWithin } from './support/limits.mjs';

const rig = await startLayers();
after(rig.close);
const SOURCE = '/tyrol/tiles.json';

/** The share of judged pixels on which `isLit(index)` is right. */
function agreement({ data }, isLit) {
  let [judged, right] = [0, 0];
  for (let index = 0; index < data.length / 4; index++) {
    if (data[4 * index] === 128) continue;
    judged++;
    right += isLit(index) === (data[4 * index] === 255);
  }
  return right / judged;
}

async function turnTo(page, { view, viewport }, date) {
  await page.setViewportSize(viewport);
  await page.evaluate(
    ([view, date]) => {
      window.map.resize().jumpTo(view);
      return window.shade.setDate(new Date(date)).whenIdle();
    },
    [view, date],
  );
}

/** Puts a marker on every seventh pixel's centre, and returns those that the GPU finds in the sun. */
function litMarkers({ width, height }) {
  const pixels = Array.from({ length: Math.ceil((width * height) / 7) }, (_, index) => 7 * index);
  const places = pixels.map((pixel) => window.map.unproject([(pixel % width) + 0.5, Math.floor(pixel / width) + 0.5]));
  const points = { lng: places.map(({ lng }) => lng), lat: places.map(({ lat }) => lat) };
  const markers = new window.MarkerLayer(window.shade, { points, size: 2, filter: 'sun' }).addTo(window.map);
  return window.shade.whenIdle().then(() => {
    const lit = markers.within([
      [0, 0],
      [width, 0],
      [width, height],
      [0, height],
    ]);
    markers.remove();
    return lit.join();
  });
}

for (const [name, before] of [
  ['with', undefined],
  ['without', hideFloatExtensions],
]) {
  test(`shade, markers and hours agree with the reference ${name} float extensions`, needsShared, async (t) => {
    const [cases, [day]] = [reference('shade'), reference('hours')];
    const page = await rig.open({ before, viewport: day.viewport });
    await page.evaluate(([view, source]) => window.show(view, { source, date: 0 }), [day.view, SOURCE]);

    const hours = await page.evaluate(
      async ({ date, viewport: { width, height } }) => {
        const from = new Date(`${date}T00:00+01:00`);
        await window.shade.setHours({ from, to: new Date(+from + 86_400_000), stepMinutes: 4 }).whenIdle();
        const found = [];
        for (let pixel = 0; pixel < width * height; pixel += 37) {
          found.push(
            window.shade.hoursAt(window.map.unproject([(pixel % width) + 0.5, Math.floor(pixel / width) + 0.5])),
          );
        }
        return found;
      },
      { date: day.date, viewport: day.viewport },
    );
    await screenshot(page, 'reference/hours');
    const error = hours.reduce((sum, found, i) => sum + Math.abs(60 * found - day.truth.data[4 * 37 * i]), 0);
    t.diagnostic(`hours: mean error ${(error / hours.length).toFixed(2)} minutes`);
    assert.ok(!hours.includes(null));
    assertWithin(error / hours.length, 2.2, 'mean minutes of sun');
    await page.evaluate(() => void window.shade.setHours(null));

    for (const entry of cases) {
      await turnTo(page, entry, entry.time);
      const { data } = await screenshot(page, `reference/${entry.image.replace('.png', '')}`);
      const shade = agreement(entry.truth, (index) => data[4 * index] > 127);
      t.diagnostic(`${entry.image}: shade ${(100 * shade).toFixed(2)}%`);
      assertWithin(1 - shade, 0.0005, `share of wrong pixels in ${entry.image}`);
      if (before) continue;

      const lit = new Set((await page.evaluate(litMarkers, entry.viewport)).split(',').map(Number));
      const sampled = { data: entry.truth.data.filter((_, byte) => Math.floor(byte / 4) % 7 === 0) };
      const markers = agreement(sampled, (index) => lit.has(index));
      t.diagnostic(`${entry.image}: markers ${(100 * markers).toFixed(2)}%`);
      assertWithin(1 - markers, 0.00055, `share of wrong markers in ${entry.image}`);
    }
    assert.deepEqual(page.problems, []);
  });
}
