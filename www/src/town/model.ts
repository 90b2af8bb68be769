import type { ModelFacts, ModelPlacing } from '../../wasm/shadecast_files.js';
import { plainPosition } from '../core/lng-lat.js';
import { Terrain } from '../terrain/terrain.js';
import { nameOf, toSend, type FileData } from '../core/files.js';
import { groundElevations } from '../headless/states.js';
import type { Cancellable } from '../core/work.js';
import { shapesBeside } from '../ifc/shapes.js';
import { run } from '../threads/run.js';

export interface ModelOptions extends ModelPlacing, Cancellable {
  /** CityJSON and IFC keep their own heights if they agree with this ground. Otherwise they stand on the ground. */
  terrain?: Terrain;
}

export interface Model extends ModelFacts {
  /** Its buildings as GeoJSON, for `withBuildings`. The features can also be part of a proposal. */
  geoJson: File;
}

const MAX_MEGABYTES = 200;

/** Reads IFC, CityJSON, glTF, GLB or OBJ in a worker. Further files are the buffers that a glTF file names. */
export async function readModel(files: FileData | FileData[], options: ModelOptions = {}): Promise<Model> {
  const { terrain, signal, crs, at, turn, raise, scale, up } = options;
  const send = (file: FileData) => toSend(file, MAX_MEGABYTES, nameOf(file, 'the model'));
  const [file, ...beside] = await Promise.all([files].flat().map(send));
  if (!file) throw new RangeError('There is no file to read.');
  beside.push(...(await shapesBeside([files].flat()[0]!, file, signal)));
  const placing = { crs, at: at && plainPosition(at), turn, raise, scale, up };
  const { model, probes } = await run('model', { file, beside, placing }, { signal, fileSize: file.size });
  const bare = terrain && probes.lng.length > 0 ? new Terrain(terrain.handle.bare()) : undefined;
  try {
    const grounds = bare ? await groundElevations(bare, probes, { signal }) : new Float64Array();
    const { geoJson, facts } = await run('standModel', { model, grounds }, { signal });
    return { geoJson: new File([geoJson], file.name, { type: 'application/geo+json' }), ...facts };
  } finally {
    model.free();
    bare?.free();
  }
}
