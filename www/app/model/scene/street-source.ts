/** The streets as a query takes them. This loads with the tools that ask about them. */

import { readFeatures, type Cancellable } from 'shadecast';
import { buildingTiles } from './buildings';
import { streetFile } from './streets';

const read = new WeakMap<object, Awaited<ReturnType<typeof readFeatures>>>();

export async function readStreets(given: NonNullable<typeof streetFile.value>, { signal }: Cancellable) {
  const known = read.get(given) ?? (await readFeatures(given.files, 'streets', { layer: given.layer, signal }));
  read.set(given, known);
  return known;
}

/** It reads the signals at once. A basemap keeps its streets in the same tiles as its buildings. */
export async function streetSource(work: Cancellable) {
  const [file, tiles] = [streetFile.value, buildingTiles.value?.url];
  if (file) return (await readStreets(file, work)).features;
  if (tiles) return { tiles };
  const reason = 'There are no streets. Choose a basemap under Map, or open an .osm.pbf or a file of lines under Data';
  throw Object.assign(new Error(reason), { code: 'no-way' });
}
