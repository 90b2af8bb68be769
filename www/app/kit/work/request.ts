/** Fetches JSON, unless `signal` aborts first or the server takes longer than `patience` milliseconds. */
export async function fetchJson(url: string | URL, signal: AbortSignal, patience: number): Promise<unknown> {
  // `AbortSignal.any` would do this, but only from iOS 17.4 on.
  const either = new AbortController();
  for (const cause of [signal, AbortSignal.timeout(patience)]) {
    cause.throwIfAborted();
    cause.addEventListener('abort', () => either.abort(cause.reason), { once: true });
  }
  const response = await fetch(url, { signal: either.signal });
  if (!response.ok) throw new Error(`${new URL(response.url).host} answered ${response.status}`);
  return response.json();
}
