/** The saved areas. Each is one cache, which holds its own description; the format is in docs/reference/offline.md. */

import { signal } from '@preact/signals';
import type { ElevationSource } from 'shadecast';
import { areaCaches, tell } from './install';
import { AREA_CACHE } from './protocol';
import type { Box } from './tiles';

export interface Area {
  version: 1;
  id: string;
  name: string;
  /** The ground within which every answer works. */
  boxes: Box[];
  elevation: ElevationSource;
  /** The addresses of the basemap's styles. */
  styles: string[];
  /** The day on which it became whole, if it has. */
  saved?: string;
}

export type Listed = Area & { bytes: number };

/** No request goes to this address. */
const DESCRIPTION = 'https://shadecast.invalid/area.json';

export const areas = signal<Listed[]>([]);

export const cacheOf = ({ id }: Pick<Area, 'id'>) => AREA_CACHE + id;

export async function bytesOf(cacheName: string): Promise<number> {
  const answers = await (await caches.open(cacheName)).matchAll();
  return answers.reduce((sum, { headers }) => sum + Number(headers.get('content-length')), 0);
}

async function areaIn(cacheName: string): Promise<Area | undefined> {
  return (await caches.match(DESCRIPTION, { cacheName }))?.json() as Promise<Area> | undefined;
}

export async function listAreas(): Promise<void> {
  const listed = (await areaCaches()).map(async (name) => {
    const area = await areaIn(name);
    return area ? { ...area, bytes: await bytesOf(name) } : [];
  });
  areas.value = (await Promise.all(listed)).flat();
  if (navigator.serviceWorker?.controller) await tell(navigator.serviceWorker.controller, { do: 'look' });
}

export async function describe(area: Area): Promise<void> {
  await (await caches.open(cacheOf(area))).put(DESCRIPTION, Response.json({ ...area, bytes: undefined }));
  await listAreas();
}

/** Takes an area off the list. Its tiles stay until `sweep`, so that `describe` brings it back whole. */
export async function unlist(area: Area): Promise<void> {
  await (await caches.open(cacheOf(area))).delete(DESCRIPTION);
  await listAreas();
}

/** Frees the room of removed areas, and of those that were only weighed. */
export async function sweep(): Promise<void> {
  for (const name of await areaCaches()) if (!(await areaIn(name))) await caches.delete(name);
  await listAreas();
}
