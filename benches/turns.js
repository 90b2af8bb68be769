// For a page that `standalone.py` runs: contenders take turns, each in a fresh frame of 1280 x 800.
import { meterGpu } from './meter.mjs';

meterGpu();

const post = (path, body) => fetch(path, { method: 'POST', body });
export const say = (line) => post('/say', line);

/** A list of numbers from the runner's `NAME=1,2`. */
export const setting = (name, usual) =>
  new URLSearchParams(top.location.search).get(name)?.split(',').map(Number) ?? usual;

/** Those of `names` that the runner's `only=TEXT,TEXT` lets through: each must hold one of the texts. */
export function chosen(names) {
  const texts = new URLSearchParams(top.location.search).get('only')?.split(',') ?? [''];
  return names.filter((name) => texts.some((text) => name.includes(text)));
}

/** Runs `conduct` in the top page, and lets it call `turn` in the frames. */
export async function benchmark(conduct, turn) {
  window.turn = turn;
  if (window !== top) return;
  try {
    document.body.replaceChildren();
    await say(window.rendererName());
    await conduct();
    await post('/done', '');
  } catch (error) {
    await post('/fail', error.stack);
  }
}

async function inFreshFrame(...parameters) {
  const frame = Object.assign(document.createElement('iframe'), { src: '/', width: 1280, height: 800 });
  frame.style.border = 0;
  await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
  const result = { ...(await frame.contentWindow.turn(...parameters)) };
  frame.remove();
  return result;
}

/** Each one's turn with the best median. They alternate, so that a busy spell of the machine does not fall on one alone. */
export async function bestTurns(names, ...parameters) {
  const best = new Map();
  for (let round = 0; round < setting('rounds', [3])[0]; round++) {
    for (const name of names) {
      const result = await inFreshFrame(name, ...parameters);
      if (round === 0 || result.median < best.get(name).median) best.set(name, result);
    }
  }
  return best;
}

/** Says each result, with its median over that of `base`. */
export async function report(best, base) {
  for (const [name, { median, p99, worst, note = '' }] of best) {
    const [times, ratio] = [
      [median, p99, worst].map((ms) => ms.toFixed(1).padStart(8)),
      median / best.get(base).median,
    ];
    await say(
      `${name.padEnd(40)} median${times[0]}  99th${times[1]}  worst${times[2]} ms ${ratio.toFixed(2).padStart(7)} ${note}`,
    );
  }
}

/** The milliseconds from `step(frame)` until the GPU has drawn the change in `canvas`. */
export async function timeFrames(canvas, step) {
  const gl = canvas.getContext('webgl2') ?? canvas.getContext('webgl');
  const [times, WARMING] = [[], 3];
  for (let frame = 1, end = Infinity; times.length < 3 || performance.now() < end; frame++) {
    const [start, drawn] = [performance.now(), window.verticesDrawn];
    step(frame);
    do {
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    } while (window.verticesDrawn === drawn);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    if (frame > WARMING) times.push(performance.now() - start);
    else end = performance.now() + 1000 * setting('seconds', [2])[0];
  }
  times.sort((one, other) => one - other);
  return {
    median: times[times.length >> 1],
    p99: times[Math.ceil(0.99 * times.length) - 1],
    worst: times.at(-1),
  };
}
