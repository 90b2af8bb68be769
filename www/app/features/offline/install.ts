/** Installs the service worker, and offers a new release once it is there whole. */

import { notify } from '../../kit/work/notices';
import { hasSavedAreas } from '../../model/scene/source';
import { AREA_CACHE, type Order, type Reply } from './protocol';

/** Milliseconds after the first shadows. The app's other files then compete with nothing. */
const DELAY = 3000;

export function tell(worker: ServiceWorker, order: Order): Promise<Reply> {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(order, [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data as Reply)));
}

/** Browsers have neither on a plain HTTP address, but for `localhost`. */
export const canWorkOffline = () => 'serviceWorker' in navigator && 'caches' in window;

export async function areaCaches(): Promise<string[]> {
  const names = canWorkOffline() ? await caches.keys().catch(() => []) : [];
  const own = names.filter((name) => name.startsWith(AREA_CACHE));
  hasSavedAreas.value = own.length > 0;
  return own;
}

export const register = () => navigator.serviceWorker.register('sw.js');

/** `wouldLose` says why a reload would lose something now, if it would. */
function offerUpdate(waiting: ServiceWorker, wouldLose: () => string | undefined, advice = ''): void {
  async function run() {
    const loss = wouldLose();
    if (loss) return offerUpdate(waiting, wouldLose, loss);
    const reload = () => location.reload();
    navigator.serviceWorker.addEventListener('controllerchange', reload);
    if (!(await tell(waiting, { do: 'take-over' })).refusal) return;
    navigator.serviceWorker.removeEventListener('controllerchange', reload);
    offerUpdate(waiting, wouldLose, 'Close Shadecast’s other tabs first.');
  }
  const action = { label: 'Update', run: () => void run() };
  notify('update', `A new version of Shadecast is ready. ${advice}`, { calm: true, action });
}

export function install(wouldLose: () => string | undefined): void {
  const isFrugal = (navigator as { connection?: { saveData?: boolean } }).connection?.saveData;
  if (!canWorkOffline() || import.meta.env.DEV || (isFrugal && !navigator.serviceWorker.controller)) return;
  async function follow() {
    const registration = await register();
    const look = () => registration.waiting && registration.active && offerUpdate(registration.waiting, wouldLose);
    const watch = () => registration.installing?.addEventListener('statechange', look);
    registration.addEventListener('updatefound', watch);
    watch();
    look();
  }
  // Without a worker the app runs as any page does. Saving an area says why there is none.
  setTimeout(() => void follow().catch(() => {}), DELAY);
}
