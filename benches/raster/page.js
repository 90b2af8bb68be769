// Settings: `size=1280,800`, and `rounds=9` warm calls on the GPU, with a third as many on the CPU.
import { sunRaster, Terrain } from 'shadecast';
import { benchmark, say, setting } from '../turns.js';

const INNSBRUCK = [11.2002182, 47.20674157, 11.63967133, 47.39300386];
const YEAR = { from: new Date('2026-01-01T00:00+01:00'), to: new Date('2027-01-01T00:00+01:00') };
const DAYS = 365;

/** The last of some calls, and the milliseconds of the first and the median of the others. */
async function timed(terrain, request, rounds) {
  const times = [];
  let raster;
  for (let round = 0; round <= rounds; round++) {
    const start = performance.now();
    raster = await sunRaster(terrain, request);
    times.push(performance.now() - start);
  }
  const [first, ...warm] = times;
  const median = warm.sort((one, other) => one - other)[warm.length >> 1];
  await say(
    `${request.backend}: the first call ${first.toFixed(0)} ms; warm ${median.toFixed(0)} ms ` +
      `(${warm[0].toFixed(0)} to ${warm.at(-1).toFixed(0)}), on ${raster.computedOn}`,
  );
  return { ...raster, median };
}

void benchmark(async () => {
  const [width, height] = setting('size', [1280, 800]);
  const [rounds] = setting('rounds', [9]);
  // The view's middle, in cells of the same size whatever their number.
  const [west, south, east, north] = INNSBRUCK;
  const [across, down] = [((east - west) * (1 - width / 1280)) / 2, ((north - south) * (1 - height / 800)) / 2];
  const request = { bounds: [west + across, south + down, east - across, north - down], width, height, ...YEAR };
  const terrain = await Terrain.open('/tyrol/tiles.json');
  await say(`A year over Innsbruck, ${width} x ${height}, with ${navigator.hardwareConcurrency} cores`);

  const gpu = await timed(terrain, { ...request, backend: 'gpu' }, rounds);
  if (gpu.backend !== 'gpu') throw new Error(`The GPU did not do the work: ${gpu.computedOn}`);
  const cpu = await timed(terrain, { ...request, backend: 'cpu' }, Math.ceil(rounds / 3));
  await timed(terrain, { ...request, backend: 'auto' }, 1);

  const apart = cpu.values.map((hours, cell) => Math.abs(hours - gpu.values[cell]));
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const most = apart.reduce((largest, hours) => Math.max(largest, hours), 0);
  await say(
    `The GPU is ${(cpu.median / gpu.median).toFixed(1)} times as fast. Its cells are a mean ` +
      `${((100 * sum(apart)) / sum(cpu.values)).toFixed(4)}% from the CPU's, and ${((60 * most) / DAYS).toFixed(2)} minutes a day at most.`,
  );
});
