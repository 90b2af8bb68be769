// Random use of a map against a tile server that spoils one reply in five.
import { SAMPLE, showSample } from './layers.mjs';
import { folder, repo, screenshot, serve, shareDiffering } from './support/index.mjs';

/** Does so many seeded pans, zooms, times, and switches of mode and source. Returns the first GL error. */
async function shake([count, seed, sources, [lng, lat]]) {
  const { map, shade } = window;
  const random = () => (seed = (seed * 16_807) % 2_147_483_647) / 2_147_483_647;
  const around = (middle, reach) => middle + (2 * random() - 1) * reach;
  const time = () => new Date(around(Date.UTC(2000, 0), 100 * 365 * 86_400_000));
  const moves = [
    [0.3, () => map.panBy([around(0, 300), around(0, 300)], { duration: 0 })],
    [0.4, () => map.jumpTo({ center: [around(lng, 0.2), around(lat, 0.2)] })],
    [0.55, () => map.setZoom(random() < 0.8 ? around(12, 3) : around(11, 11))],
    [0.6, () => map.jumpTo({ bearing: around(0, 180), pitch: Math.max(around(0, 85), 0) })],
    [0.93, () => shade.setDate(time())],
    [0.97, () => shade.setHours(random() < 0.3 ? { from: shade.date, to: new Date(+shade.date + 86_400_000) } : null)],
    [0.99, () => shade.setRelief(random() < 0.5 && 'light')],
    [1, () => shade.setSource(sources[Math.floor(random() * sources.length)])],
  ];
  for (let step = 0; step < count; step++) {
    const draw = random();
    moves.find(([share]) => draw < share)[1]();
    if (random() < 0.25) await new Promise(requestAnimationFrame);
  }
  return map.getCanvas().getContext('webgl2').getError();
}

/**
 * Shakes a page of `startLayers` for some rounds, calling `afterRound` after each, and then heals the server. Returns
 * what went wrong, and the share of pixels that differ from a fresh load of the last view.
 */
export async function stress(page, { rounds, moves, afterRound = () => {} }) {
  const tiles = folder(repo('tiles-cache/sample'));
  let [seed, ailing] = [7, true];
  const spoiled = [
    (_request, response) => response.writeHead(500).end(),
    (_request, response) => response.destroy(),
    (_request, response) => response.end(Buffer.from('\x89PNG\r\n\x1a\n and then nothing', 'latin1')),
    (...call) => setTimeout(tiles, 2000, ...call),
  ];
  const server = await serve({
    '/': (request, ...rest) => {
      seed = (seed * 16_807) % 2_147_483_647;
      ((ailing && request.url.endsWith('.png') && spoiled[seed % 20]) || tiles)(request, ...rest);
    },
  });
  const source = `${server.url}/tiles.json`;
  const sources = [source, { tiles: [`${server.url}/{z}/{x}/{y}.png`], tileSize: 256, maxzoom: 10 }];
  await showSample(page, {}, { source });
  await page.evaluate(() => window.markAt(Array.from({ length: 500 }, (_, i) => [(i * 37) % 400, (i * 91) % 300])));

  const problems = [];
  for (let round = 1; round <= rounds; round++) {
    const error = await page.evaluate(shake, [moves, round * 7919, sources, SAMPLE.center]);
    if (error) problems.push(`GL error ${error}`);
    await afterRound(round * moves);
  }

  // The last view loads from the ailing server too, so that there is something to heal.
  const view = { ...SAMPLE, bearing: 20, pitch: 0 };
  await page.evaluate(
    async ([view, source]) => {
      window.markers.remove();
      window.map.jumpTo(view);
      await window.shade
        .setHours(null)
        .setRelief(false)
        .setDate(new Date('2026-09-23T22:30Z'))
        .setSource(source)
        .whenIdle();
    },
    [view, source],
  );
  ailing = false;
  await page.evaluate(() => window.shade.retry().whenIdle());
  const healed = await screenshot(page, 'stress/healed');
  problems.push(...(await page.evaluate(() => window.errors)).filter((message) => !/tile \d+\/\d+\/\d+/.test(message)));
  problems.push(...page.problems.filter((message) => !message.startsWith('Failed to load resource')));
  await page.reload();
  await showSample(page, view, { source });
  const differing = shareDiffering(await screenshot(page), healed, 0);
  await server.close();
  return { problems, differing };
}
