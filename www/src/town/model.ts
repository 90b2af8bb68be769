import type { LngLat } from '../core/lng-lat.js';
import { Terrain } from '../core/terrain.js';
import { nameOf, toSend, type FileData } from '../headless/files.js';
import { groundElevations } from '../headless/states.js';
import type { Cancellable } from '../headless/work.js';
import { run } from '../threads/run.js';

export interface ModelOptions extends Cancellable {
  /** For CityJSON that names no CRS, or a wrong one: `EPSG:7415` or a PROJ string. Add `+axis=neu` for latitude first. */
  crs?: string;
  /** CityJSON keeps its own heights above sea level if they agree with this ground. Otherwise it stands on the ground. */
  terrain?: Terrain;
  /** Where the middle of a glTF or OBJ model stands. */
  at?: LngLat;
  /** Degrees clockwise. Unturned, its x runs east. */
  turn?: number;
  /** Metres from the ground to its lowest point. */
  raise?: number;
  /** Metres in one of its units: if absent, what an OBJ states, or else 1, or less if it would be too large. */
  scale?: number;
  /** Its upward axis: if absent, `'y'` unless an OBJ or its maker has `'z'`. */
  up?: 'y' | 'z';
}

export interface Model {
  /** Its buildings as GeoJSON, for `withBuildings`. The features can also be part of a proposal. */
  geoJson: File;
  /** Whether it brought its own place, as CityJSON does. */
  isLocated: boolean;
  count: number;
  /** What was placed, such as `7 m high, 24 m wide and 12 m deep`. */
  summary: string;
  /** The axis of the file that was taken to be up. */
  up: 'y' | 'z';
  /** West, south, east and north of where its buildings stand. Across 180°, one edge lies beyond ±180. */
  bounds?: [number, number, number, number];
  /** What was left out or assumed. */
  warnings: string[];
}

const MAX_MEGABYTES = 200;

/** Reads CityJSON, glTF, GLB or OBJ in a worker. Further files are the buffers that a glTF file names. */
export async function readModel(files: FileData | FileData[], options: ModelOptions = {}): Promise<Model> {
  const { terrain, signal, crs, at, turn = 0, raise = 0, scale, up } = options;
  const send = (file: FileData) => toSend(file, MAX_MEGABYTES, nameOf(file, 'the model'));
  const [file, ...beside] = await Promise.all([files].flat().map(send));
  if (!file) throw new RangeError('There is no file to read.');
  const placing = { crs, at: at && [at.lng, at.lat], turn, raise, scale, zUp: up && up === 'z' };
  const { model, lng, lat } = await run('model', { file, beside, ...placing }, { signal, fileSize: file.size });
  const bare = terrain && lng.length > 0 ? new Terrain(terrain.handle.bare()) : undefined;
  try {
    const grounds = bare ? await groundElevations(bare, { lng, lat }, { signal }) : new Float64Array();
    const { bytes, bounds, isZUp, ...facts } = await run('standModel', { model, grounds }, { signal });
    return {
      geoJson: new File([bytes as BlobPart], file.name, { type: 'application/geo+json' }),
      bounds: [...bounds] as Model['bounds'],
      up: isZUp ? 'z' : 'y',
      ...facts,
    };
  } finally {
    model.free();
    bare?.free();
  }
}
