/** The worker's side: it runs the jobs that the page asks for. */

import type { WebTerrain } from '../../wasm/shadecast_answers.js';
import { answers, answersModule } from '../core/answers.js';
import type { EngineName } from '../core/engines.js';
import { fileReaders, readersFailed } from '../core/files.js';
import { stoppable } from '../core/stop.js';
import { compiledModule } from '../core/wasm.js';
import { isKeeping, type Freeable, type JobContext } from '../jobs/context.js';
import * as jobs from '../jobs/index.js';
import { Answering, cancellable, type Ticket } from '../rpc/cancel.js';
import { connect, type PageCalls, type WorkerCalls } from '../rpc/connect.js';
import type { Port } from '../rpc/port.js';
import { isLent } from '../rpc/terrains.js';
import { BorrowedTerrains } from './borrowed.js';

/** The page hears of a job's progress when it has grown by this share. */
const PROGRESS_STEP = 0.005;

export function serve(port: Port): void {
  const running = new Answering();
  const borrowed = new BorrowedTerrains((request, signal) =>
    cancellable(page, signal, (ticket) => page.tile(ticket, request)),
  );

  const kept = new Map<number, Freeable>();
  let keptCount = 0;
  function keep(value: Freeable) {
    kept.set(keptCount, value);
    return { kept: keptCount++ };
  }

  let readersModule: WebAssembly.Module | undefined;
  const readers = async () => fileReaders((readersModule ??= await page.readers()));
  async function engine<Exports>(name: EngineName): Promise<Exports> {
    const address = await page.engine(name);
    return (import(/* @vite-ignore */ /* webpackIgnore: true */ address) as Promise<Exports>).catch(readersFailed);
  }

  function progressOf(ticket: Ticket): JobContext['onProgress'] {
    let told = -1;
    return (share) => {
      if (share < 1 && share - told < PROGRESS_STEP) return;
      told = share;
      void page.progress.asEvent(ticket, share);
    };
  }

  async function runJob(ticket: Ticket, name: string, sent: object, signal: AbortSignal): Promise<unknown> {
    const terrains: WebTerrain[] = [];
    const arrived = (member: unknown) => {
      if (!isLent(member)) return isKeeping(member) ? kept.get(member.kept) : member;
      terrains.push(borrowed.open(member));
      return terrains.at(-1);
    };
    const job = jobs[name as keyof typeof jobs] as (input: unknown, context: JobContext) => unknown;
    try {
      const input = Object.fromEntries(Object.entries(sent).map(([key, member]) => [key, arrived(member)]));
      const onProgress = progressOf(ticket);
      return await stoppable(signal, (stop) => job(input, { signal, stop, onProgress, readers, engine, keep }));
    } finally {
      for (const terrain of terrains) terrain.free();
    }
  }

  const page = connect<PageCalls, WorkerCalls>(port, {
    async start(mapModule, ofAnswers) {
      await Promise.all([compiledModule(mapModule), answersModule(ofAnswers)]);
      answers().becomeWorker();
    },
    run: (ticket, name, input) => running.answer(ticket, (signal) => runJob(ticket, name, input, signal)),
    cancel: running.cancel,
    release(number) {
      kept.get(number)?.free();
      kept.delete(number);
    },
  });
}
