import type { ModelPlacing, ModelPoints, WebModel } from '../../wasm/shadecast_files.js';
import { readWith, type SentFile } from '../core/files.js';
import { shellOf } from '../mesh/shell.js';
import { thingsOf } from '../mesh/things.js';
import type { JobContext, OnTerrain, TileAt } from './context.js';
import { modelIn } from './reading.js';

/** The triangles of the things whose middles lie in a tile. */
export async function block({ terrain, at }: OnTerrain & { at: TileAt }, { stop }: JobContext) {
  const [zoom, x, y] = at;
  return shellOf(thingsOf(await terrain.things(...at, stop)), [x / 2 ** zoom, y / 2 ** zoom]);
}

/** Reads a model, and tells where `standModel` needs to know the ground. */
export async function model(
  { file, beside, placing }: { file: SentFile; beside: SentFile[]; placing: ModelPlacing },
  context: JobContext,
) {
  const read = await modelIn(file, beside, placing, context);
  return { probes: read.probes(), model: context.keep(read) };
}

export function standModel({ model, grounds }: { model: WebModel; grounds: Float64Array }) {
  return model.stand(grounds);
}

/** What ifc-lite needs of a file, if that is IFC. */
export async function ifcOrder({ file }: { file: SentFile }, { readers }: JobContext) {
  return readWith(file, (await readers()).ifcOrder);
}

export async function placesInModel(
  { frame, points }: { frame: string; points: ModelPoints },
  { readers }: JobContext,
) {
  return (await readers()).placesInModel(frame, points);
}
