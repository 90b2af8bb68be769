// 10,000 random moves at 1280 x 800 against an ailing tile server, with the memory that they take.
import { countGlObjects, startLayers } from '../../www/tests/layers.mjs';
import { stress } from '../../www/tests/stress.mjs';
import { meterGpu } from '../meter.mjs';

const rig = await startLayers();
const before = `(${meterGpu})(); (${countGlObjects})();`;
const page = await rig.open({ viewport: { width: 1280, height: 800 }, before });

async function afterRound(moves) {
  const [wasm, gpu] = await page.evaluate(() => [window.wasmMemory.buffer.byteLength, window.gpuPeak]);
  const megabytes = (bytes) => (bytes / 1e6).toFixed(0).padStart(4);
  console.log(`${String(moves).padStart(6)} moves: wasm ${megabytes(wasm)} MB, GPU at most ${megabytes(gpu)} MB`);
}

const { problems, differing } = await stress(page, { rounds: 10, moves: 1000, afterRound });
console.log(`${problems.length} problems; ${100 * differing}% of the healed picture differs from a fresh load`);
problems.forEach((problem) => console.log(problem));
process.exitCode = Number(problems.length > 0 || differing > 0);
await rig.close();
