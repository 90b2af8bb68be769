/** Weighing an area, and saving it. */

import { signal } from '@preact/signals';
import { reasonOf } from '../../kit/text/problems';
import { withProgress } from '../../kit/work/job';
import { notify, withdraw } from '../../kit/work/notices';
import { register, tell } from './install';
import { loadsOf, type Load } from './loads';
import { bytesOf, cacheOf, describe, listAreas, type Area } from './store';

/** Requests at once: half of what the map itself makes. */
const AT_ONCE = 6;
/** So many loads of each kind tell the size of all. */
const SAMPLES = 16;

const REFUSALS: Record<string, string> = {
  full: 'This device’s storage is full. Remove an area, or free some room, and then resume.',
  interrupted: 'The browser interrupted it. Resume it.',
};

/** An area that waits for the person's word, with its likely size. */
export const offered = signal<{ area: Area; bytes: number; tiles: number } | null>(null);
export const isBusy = signal(false);

/** The worker that answers this page's requests. The first visit may have to wait for it. */
async function controller(): Promise<ServiceWorker> {
  const { installing, active } = await register();
  const { serviceWorker } = navigator;
  if (!serviceWorker.controller && active?.state === 'activated') throw new Error('Reload the page, and try again.');
  await new Promise((resolve, reject) => {
    if (serviceWorker.controller) resolve(null);
    serviceWorker.addEventListener('controllerchange', resolve, { once: true });
    const failed = new Error('The app itself could not be saved. Check the connection and the storage, and try again.');
    installing?.addEventListener('statechange', () => installing.state === 'redundant' && reject(failed));
  });
  return serviceWorker.controller!;
}

/** After a failure no more are begun, and those under way are waited for. */
async function runAll(loads: Load[], onProgress?: (share: number) => void): Promise<void> {
  const waiting = loads.toReversed();
  async function work() {
    for (let load = waiting.pop(); load; load = waiting.pop()) {
      await load().catch((error: unknown) => {
        waiting.length = 0;
        throw error;
      });
      onProgress?.(1 - waiting.length / loads.length);
    }
  }
  for (const outcome of await Promise.allSettled(Array.from({ length: AT_ONCE }, work))) {
    if (outcome.status === 'rejected') throw outcome.reason;
  }
}

/** Does some work with an area's loads, while the service worker keeps what they fetch. */
async function recording<T>(area: Area, signal: AbortSignal, work: (groups: Load[][]) => Promise<T>): Promise<T> {
  const worker = await controller();
  await tell(worker, { do: 'record', cache: cacheOf(area) });
  const working = loadsOf(area, signal).then(({ groups, free }) => work(groups).finally(free));
  await working.catch(() => {});
  const { refusal } = await tell(worker, { do: 'stop' });
  if (refusal) throw new RangeError(REFUSALS[refusal]);
  return working;
}

async function alone(label: string, work: Parameters<typeof withProgress<void>>[1]): Promise<void> {
  withdraw('offline');
  isBusy.value = true;
  await withProgress(label, work).catch((cause: unknown) => {
    const isOfNetwork = cause instanceof TypeError || 'fault' in (cause as object) || cause instanceof DOMException;
    const reason = isOfNetwork ? 'Check the connection, and try again. What has come is kept.' : reasonOf(cause);
    notify('offline', `The area is not saved. ${reason}`, isOfNetwork ? { cause } : {});
  });
  await listAreas();
  isBusy.value = false;
}

/** Fetches a few tiles of each kind, and offers the area with the size that they suggest. */
export const weigh = (area: Area) =>
  alone('Weighing the area', async ({ signal }) => {
    offered.value = await recording(area, signal, async (groups) => {
      let bytes = 0;
      for (const loads of groups.filter(({ length }) => length > 0)) {
        const stride = Math.max(loads.length / SAMPLES, 1);
        const sample = Array.from(
          { length: Math.min(loads.length, SAMPLES) },
          (_, at) => loads[Math.floor((at + 0.5) * stride)]!,
        );
        const before = await bytesOf(cacheOf(area));
        await runAll(sample);
        bytes += stride * ((await bytesOf(cacheOf(area))) - before);
      }
      return { area, bytes, tiles: groups.flat().length };
    });
  });

/** What an earlier attempt has fetched is not fetched again. */
export const saveArea = (area: Area) =>
  alone(`Saving “${area.name}”`, async ({ signal, onProgress }) => {
    offered.value = null;
    await describe(area);
    await recording(area, signal, (groups) => runAll(groups.flat(), onProgress));
    await describe({ ...area, saved: new Date().toISOString().slice(0, 10) });
    notify('offline', `“${area.name}” is saved, and works without a network.`, { calm: true });
  });
