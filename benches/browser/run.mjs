// What a browser adds: the shade pass beside the native one, and the main thread during a pan.
import { execFileSync } from 'node:child_process';
import { reference, startLayers } from '../../www/tests/layers.mjs';
import { longestTask } from '../long-tasks.mjs';
import { meterGpu } from '../meter.mjs';

const run = (...task) =>
  execFileSync('cargo', ['xtask', ...task], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
const SOURCE = '/tyrol/tiles.json';
const [{ view, viewport }] = reference('shade');

/** The milliseconds that the layer's offscreen work takes for each of some suns, summed. The fastest of three counts. */
async function timeSuns(times) {
  const { map, shade } = window;
  const gl = map.getCanvas().getContext('webgl2');
  const timer = gl.getExtension('EXT_disjoint_timer_query_webgl2');
  const finish = () => {
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  };
  const { prerender } = shade;
  let last;
  shade.prerender = (...frame) => {
    finish();
    const [start, query] = [performance.now(), timer && gl.createQuery()];
    if (query) gl.beginQuery(timer.TIME_ELAPSED_EXT, query);
    prerender.apply(shade, frame);
    if (query) gl.endQuery(timer.TIME_ELAPSED_EXT);
    // Reading the picture's own pixel waits for every pass that it is made from.
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    last ??= { clock: performance.now() - start, query };
  };
  const best = times.map(() => ({ clock: Infinity, timer: Infinity }));
  for (let round = 0; round < 3; round++) {
    for (const [index, time] of times.entries()) {
      last = undefined;
      await shade.setDate(new Date(time)).whenIdle();
      while (timer && !gl.getQueryParameter(last.query, gl.QUERY_RESULT_AVAILABLE)) await new Promise(setTimeout);
      best[index].clock = Math.min(best[index].clock, last.clock);
      if (timer)
        best[index].timer = Math.min(best[index].timer, gl.getQueryParameter(last.query, gl.QUERY_RESULT) / 1e6);
    }
  }
  delete shade.prerender;
  return ['clock', 'timer'].map((kind) => best.reduce((sum, ms) => sum + ms[kind], 0));
}

async function shadePass(page) {
  const native = JSON.parse(run('bench', 'shade', '--json').trim().split('\n').pop());
  const [clock, timer] = await page.evaluate(timeSuns, native.times);
  const against = (ms) => `${ms.toFixed(0)} ms, ${(ms / native.shade_ms).toFixed(2)} times native`;
  console.log(`${native.times.length} suns: natively ${native.shade_ms.toFixed(0)} ms; in Chromium ${against(clock)}`);
  if (Number.isFinite(timer)) console.log(`  by the GPU's timer ${against(timer)}`);
}

async function pan(page, server) {
  const asked = server.requests.length;
  const { cpu, clock } = await longestTask(page, () =>
    page.evaluate(async () => {
      await window.map.panTo([11.6, 47.8], { duration: 4000, animate: true, essential: true }).once('moveend');
      await window.shade.whenIdle();
    }),
  );
  console.log(
    `a pan that loads ${server.requests.length - asked} tiles: the main thread's longest task takes ${cpu.toFixed(1)} ms of CPU time (${clock.toFixed(1)} ms on the clock)`,
  );
}

const parts = process.argv.length > 2 ? process.argv.slice(2) : ['shade', 'pan'];
const rig = await startLayers();
const page = await rig.open({ viewport, before: meterGpu });
await page.evaluate(([view, source]) => window.show(view, { source, date: '2026-09-23T05:25Z' }), [view, SOURCE]);
console.log(await page.evaluate(() => window.rendererName()));
if (parts.includes('shade')) await shadePass(page);
if (parts.includes('pan')) await pan(page, rig.server);
await page.close();
await rig.close();
