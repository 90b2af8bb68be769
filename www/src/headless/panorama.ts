import type { Eye, Sighting } from '../../wasm/shadecast_answers.js';
import type { Terrain } from '../terrain/terrain.js';
import { run } from '../threads/run.js';
import { checkSight, type SightOptions } from './sight.js';
import { checkPositions, type Positions } from './states.js';

export type { Eye, Sighting };

type Options = Pick<SightOptions, 'zoom' | 'maxTiles' | 'signal'>;

/** The view all round: in each column of azimuth, the highest ground out to the end of each band of distance. */
export class Panorama {
  /** At even steps clockwise from north. */
  readonly columns: number;

  /** @internal */
  constructor(
    /** From the nearest. The last is the skyline. */
    readonly bands: number,
    /** Column by column, an altitude and a distance for each band. */
    private readonly values: Float32Array,
  ) {
    this.columns = values.length / bands / 2;
  }

  /** In degrees. Columns count on round the circle. */
  altitude(column: number, band: number): number {
    return this.values[this.#index(column, band)]!;
  }

  /** In metres. */
  distance(column: number, band: number): number {
    return this.values[this.#index(column, band) + 1]!;
  }

  #index(column: number, band: number): number {
    return 2 * ((((column % this.columns) + this.columns) % this.columns) * this.bands + band);
  }
}

const question = (terrain: Terrain, { lng, lat, altitude }: Eye, options: Options) => ({
  terrain,
  eye: { lng, lat, altitude },
  options: checkSight(options),
});

/** Traces the ridges within 200 km of an eye. */
export async function surveyPanorama(terrain: Terrain, eye: Eye, options: Options = {}): Promise<Panorama> {
  const { bands, values } = await run('ridges', question(terrain, eye, options), options);
  return new Panorama(bands, values);
}

/** Where the ground at each position is seen from an eye; `null` if it is hidden, unknown or within 400 m. */
export async function sightings(
  terrain: Terrain,
  eye: Eye,
  positions: Positions,
  options: Options = {},
): Promise<(Sighting | null)[]> {
  return run('sightings', { ...question(terrain, eye, options), positions: checkPositions(positions) }, options);
}
