import type { WebTerrain } from '../../wasm/shadecast_answers.js';
import type { WebModel } from '../../wasm/shadecast_files.js';
import { bytesOf, unreadable, type SentFile } from '../headless/files.js';
import type { JobContext } from '../threads/job.js';
import type { TileAt } from '../threads/terrains.js';
import { shellOf } from '../town/shell.js';

/** The triangles of the things whose middles lie in a tile. */
export async function block({ terrain, at }: { terrain: WebTerrain; at: TileAt }, { stop }: JobContext) {
  const [zoom, x, y] = at;
  return shellOf(await terrain.things(...at, stop), [x / 2 ** zoom, y / 2 ** zoom]);
}

interface Placing {
  crs?: string;
  at?: number[];
  turn: number;
  raise: number;
  scale?: number;
  zUp?: boolean;
}

/** Reads a model, and tells where `standModel` needs to know the ground. */
export async function model(
  { file, beside, crs, at = [], turn, raise, scale, zUp }: Placing & { file: SentFile; beside: SentFile[] },
  { readers, keep }: JobContext,
) {
  const given = new (await readers()).WebModelFiles();
  for (const { name, data } of beside) given.add(name, await bytesOf(data));
  try {
    const read = given.read(file.name, await bytesOf(file.data), crs, Float64Array.from(at), turn, raise, scale, zUp);
    return { lng: read.probes(false), lat: read.probes(true), model: keep(read) };
  } catch (error) {
    throw unreadable(file, error);
  }
}

export function standModel({ model, grounds }: { model: WebModel; grounds: Float64Array }) {
  const bytes = model.geoJson(grounds);
  const { isLocated, isZUp, count, summary, bounds, warnings } = model;
  return { bytes, isLocated, isZUp, count, summary, bounds, warnings };
}
