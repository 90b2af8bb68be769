/** Who works a raster out: the one worker that has the GPU, or else every worker a strip on the CPU. */

import type { RasterQuestion, RasterStrip } from '../../wasm/shadecast_answers.js';
import type { GridOnFile } from '../../wasm/shadecast_files.js';
import type { WorkOptions } from '../core/work.js';
import type { Terrain } from '../terrain/terrain.js';
import { inParts, rangesOf } from '../threads/parts.js';
import { run, WORKERS } from '../threads/run.js';

type Job = RasterQuestion & { terrain: Terrain; grid?: GridOnFile };

/** The rows that the engine finishes together. */
const WINDOW = 256;

/** The milliseconds for which `auto` does not try again a GPU that was lacking or has failed. */
const REST = 60_000;

/** Why `auto` leaves the GPU alone, as a clause that follows "since", and until when. */
let setback: { reason: string; until: number } | undefined;

/** Why the GPU's worker need not be asked, if that is known. */
function knownLack({ backend }: Job): string | undefined {
  if (!globalThis.navigator?.gpu) return 'there is no WebGPU here';
  return backend === 'auto' && setback && performance.now() < setback.until ? setback.reason : undefined;
}

/** The strips of a raster, from the top. The first says what has worked them out. */
export async function stripsOf(job: Job, options: WorkOptions): Promise<RasterStrip[]> {
  if (job.backend === 'cpu') return onCpu(job, options);
  let lack = knownLack(job);
  if (!lack) {
    const outcome = await run('raster', { ...job, top: 0, end: job.height }, { ...options, needsGpu: true });
    if ('made' in outcome) {
      if (!outcome.made.isFromGpu) setback = { reason: 'the GPU has just failed', until: performance.now() + REST };
      return [outcome.made];
    }
    lack = outcome.leftToCpu;
    if (lack) setback = { reason: lack, until: performance.now() + REST };
  }
  const strips = await onCpu(job, options);
  return lack ? strips.map((strip) => ({ ...strip, computedOn: `${strip.computedOn}, since ${lack}` })) : strips;
}

/** A raster equals its pieces, so each worker takes a strip. */
function onCpu(job: Job, options: WorkOptions): Promise<RasterStrip[]> {
  const ranges = rangesOf(job.height, Math.max(Math.ceil(job.height / WORKERS / WINDOW), 2) * WINDOW);
  const sizes = ranges.map(([top, end]) => end - top);
  return inParts(sizes, options, async (index, stripOptions) => {
    const [top, end] = ranges[index]!;
    const outcome = await run('raster', { ...job, backend: 'cpu', top, end }, stripOptions);
    return (outcome as { made: RasterStrip }).made;
  });
}
