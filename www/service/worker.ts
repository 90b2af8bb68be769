/** The service worker: one release of the app, whole, and the saved areas. A newer release waits until it is asked for. */

import { precacheAndRoute, type PrecacheEntry } from 'workbox-precaching';
import type { Order, Reply } from '../app/features/offline/protocol';
import { answerWithAreas, lookForAreas, record, stopRecording } from './areas';

declare const self: ServiceWorkerGlobalScope;
/** From the build: the files that are fetched at once, and those that are too large for that. */
declare const FILES: { atOnce: PrecacheEntry[]; whenUsed: string[] };

const SPARE = `shadecast-app-${self.registration.scope}`;
const CONFIG = new URL('config.json', location.href).href;
const WHEN_USED = FILES.whenUsed.map((path) => new URL(path, location.href).href);
/** The milliseconds for which the site's settings are waited for. The app waits for them before it starts. */
const CONFIG_PATIENCE = 2500;

precacheAndRoute(FILES.atOnce, { ignoreURLParametersMatching: [/./] });

const kept = (url: string) => caches.match(url, { cacheName: SPARE, ignoreVary: true });

async function fetchAndKeep(url: string, options?: RequestInit): Promise<Response> {
  const response = await fetch(url, options);
  // A full device loses only the copy.
  if (response.ok) await (await caches.open(SPARE)).put(url, response.clone()).catch(() => {});
  return response;
}

/** The site's owner may change the settings at any time, so their copy serves only when the site does not answer. */
async function settings(): Promise<Response> {
  const [fresh, copy] = [fetchAndKeep(CONFIG, { cache: 'no-cache' }), await kept(CONFIG)];
  if (!copy) return fresh;
  const late = new Promise<Response>((resolve) => setTimeout(resolve, CONFIG_PATIENCE, copy));
  const answer = await Promise.race([fresh.catch(() => copy), late]);
  return answer.status < 500 ? answer : copy;
}

async function dropOlderFiles(): Promise<void> {
  const cache = await caches.open(SPARE);
  for (const { url } of await cache.keys()) if (url !== CONFIG && !WHEN_USED.includes(url)) await cache.delete(url);
}

/** A page of the older release would lose the files that it has not loaded yet, so no other page may be open. */
async function takeOver(): Promise<Reply> {
  const pages = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  if (pages.filter(({ url }) => url.startsWith(self.registration.scope)).length > 1) return { refusal: 'other-pages' };
  void self.skipWaiting();
  return {};
}

async function obey(order: Order, page: string): Promise<Reply> {
  if (order.do === 'take-over') return takeOver();
  if (order.do === 'stop') return stopRecording(page);
  if (order.do === 'record') record(page, order.cache);
  await lookForAreas();
  return {};
}

self.addEventListener('install', (event) => event.waitUntil(fetchAndKeep(CONFIG, { cache: 'no-cache' })));
self.addEventListener('activate', (event) => event.waitUntil(Promise.all([self.clients.claim(), dropOlderFiles()])));
self.addEventListener('message', (event) =>
  event.waitUntil(
    obey(event.data as Order, (event.source as Client).id).then((reply) => event.ports[0]?.postMessage(reply)),
  ),
);
self.addEventListener('fetch', (event) => {
  const { url, method, mode } = event.request;
  if (method !== 'GET' || mode === 'navigate' || !url.startsWith('http')) return;
  if (url === CONFIG) event.respondWith(settings());
  else if (WHEN_USED.includes(url)) event.respondWith(kept(url).then((copy) => copy ?? fetchAndKeep(url)));
  else answerWithAreas(event);
});
