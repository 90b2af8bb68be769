/** Saved areas: keeping the answers to a page's requests, and giving them when the network does not. */

import { AREA_CACHE, type Reply } from '../app/features/offline/protocol';

/** The milliseconds for which the network is waited for, if there is a saved answer; and then not asked again. */
const PATIENCE = 2500;
const REST = 30_000;

/** A cache takes no partial answer, so the status is kept in a header. */
const STATUS = 'x-shadecast-status';

/** By page. */
const recordings = new Map<string, { cache: string; isFull?: true }>();
/** The names of the areas' caches, once they are known. */
let areas: string[] | undefined;
let networkFailedAt = -Infinity;

export async function lookForAreas(): Promise<string[]> {
  return (areas = (await caches.keys()).filter((name) => name.startsWith(AREA_CACHE)));
}

export const record = (page: string, cache: string) => void recordings.set(page, { cache });

/** The browser may have ended this worker meanwhile, and the recording with it. */
export function stopRecording(page: string): Reply {
  const recording = recordings.get(page);
  recordings.delete(page);
  return { refusal: !recording ? 'interrupted' : recording.isFull && 'full' };
}

/** OpenFreeMap moves its tiles to a new folder every week. */
function keyOf({ url, headers }: Request): string {
  const key = new URL(url.replace(/\/\d{8}_\d{6}_pt\//, '/latest/'));
  if (headers.has('range')) key.searchParams.set('shadecast-range', headers.get('range')!);
  return key.href;
}

async function savedIn(cacheName: string, request: Request): Promise<Response | undefined> {
  const saved = await caches.match(keyOf(request), { cacheName });
  const status = Number(saved?.headers.get(STATUS));
  return saved && new Response(status === 204 ? null : saved.body, { status, headers: saved.headers });
}

async function fetchAndSave(request: Request, recording: { cache: string; isFull?: true }): Promise<Response> {
  // A 403 is S3's word for a missing tile, but may as well be a refusal that has ended since.
  const saved = await savedIn(recording.cache, request);
  if (saved && saved.status !== 403) return saved;
  const response = await fetch(request);
  if (!response.ok && ![403, 404].includes(response.status)) return response;
  const body = await response.clone().blob();
  const headers = { 'content-type': body.type, 'content-length': String(body.size), [STATUS]: String(response.status) };
  await (await caches.open(recording.cache)).put(keyOf(request), new Response(body, { headers })).catch((error) => {
    recording.isFull = true;
    throw error;
  });
  return response;
}

async function fetchOrSaved(request: Request): Promise<Response> {
  const found = await Promise.all((areas ?? (await lookForAreas())).map((name) => savedIn(name, request)));
  const saved = found.findLast((response) => response);
  if (!saved) return fetch(request);
  if (Date.now() - networkFailedAt < REST) return saved;
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE));
  const fresh = await Promise.race([fetch(request).catch(() => undefined), late]);
  if (fresh && fresh.status < 500 && fresh.status !== 429) return fresh;
  networkFailedAt = Date.now();
  return saved;
}

/** Without any area it leaves the request to the browser, which can then cancel it. */
export function answerWithAreas(event: FetchEvent): void {
  const recording = recordings.get(event.clientId);
  if (recording) event.respondWith(fetchAndSave(event.request, recording));
  else if (areas?.length !== 0) event.respondWith(fetchOrSaved(event.request));
}
