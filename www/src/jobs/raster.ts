import type { WebTerrain } from '../../wasm/shadecast_answers.js';
import type { WebGrid } from '../../wasm/shadecast_files.js';
import { clockOf } from '../core/clock.js';
import { answers } from '../headless/answers.js';
import { assumptionsIn } from '../headless/assumptions.js';
import { bytesOf, type SentFile } from '../headless/files.js';
import type { RasterMeasure } from '../headless/raster.js';
import type { JobContext } from '../threads/job.js';

/** A grid as a GeoTIFF states it. */
export interface GridOnFile {
  width: number;
  height: number;
  /** GDAL's geotransform. */
  transform: number[];
  /** The CRS, as `toGeoTiff` needs it. */
  georeference: string;
  /** Why its cells may lie off their places. */
  warning?: string;
}

/** A checked request, but for its cells. */
export interface RasterWork {
  measure: RasterMeasure;
  times: number[];
  step?: number;
  timeZone?: string;
  between?: string;
  byMonth: boolean;
  air: [turbidity: number, albedo: number];
  weather?: Float64Array;
  above: number;
  zoom?: number;
  rough: boolean;
}

/** The rows from `top` up to `end`, band after band. `place` is the bounds, or a grid's transform. */
export async function raster(
  input: {
    terrain: WebTerrain;
    cells: { width: number; height: number; place: number[]; grid?: GridOnFile };
    work: RasterWork;
    top: number;
    end: number;
  },
  { stop, onProgress, readers }: JobContext,
) {
  const { cells, work } = input;
  const grid = cells.grid && (await readers()).WebGrid.ofText(cells.grid.georeference);
  try {
    const projection = grid && ((x: number, y: number) => grid.toLonLat(x, y));
    const request = new (answers().WebRasterRequest)(
      cells.width,
      cells.height,
      Float64Array.from(cells.place),
      projection,
    );
    const [times, air] = [Float64Array.from(work.times), Float64Array.from(work.air)];
    const clock = work.timeZone === undefined ? undefined : clockOf(work.timeZone);
    request.set(work.above, work.zoom, work.rough);
    request.measure(work.measure, times, work.step, clock, work.between, work.byMonth, air, work.weather);
    const made = await input.terrain.raster(request, input.top, input.end, onProgress, stop);
    const { zoom, bounds, bands, method, warnings, values } = made;
    const assumptions = assumptionsIn(made.assumptions);
    made.free();

    const [names, units] = [bands.filter((_, index) => index % 2 === 0), bands.filter((_, index) => index % 2 === 1)];
    const [planes, count] = [new Float32Array(values.length), values.length / names.length];
    for (let band = 0; band < names.length; band++) {
      for (let cell = 0; cell < count; cell++) planes[band * count + cell] = values[cell * names.length + band]!;
    }
    return { zoom, bounds: [...bounds], names, units, method, warnings, assumptions, planes };
  } finally {
    grid?.free();
  }
}

function plain(grid: WebGrid): GridOnFile {
  const { width, height, transform, text, warning } = grid;
  grid.free();
  return { width, height, transform: [...transform], georeference: text, warning };
}

export async function gridOfFile({ file }: { file: SentFile }, { readers }: JobContext): Promise<GridOnFile> {
  return plain((await readers()).WebGrid.ofFile(file.name, await bytesOf(file.data)));
}

export async function gridOf(
  { width, height, crs, transform }: { width: number; height: number; crs: string; transform: number[] },
  { readers }: JobContext,
): Promise<GridOnFile> {
  return plain((await readers()).WebGrid.ofCrs(width, height, Float64Array.from(transform), crs));
}

export async function geoTiff(
  input: {
    bounds: number[];
    width: number;
    grid?: GridOnFile;
    bands: { name: string; unit: string; values: Float32Array }[];
    description: string;
    attribution: string;
  },
  { readers }: JobContext,
): Promise<Blob> {
  const { bands } = input;
  const samples = new Float32Array(bands.length * bands[0]!.values.length);
  bands.forEach(({ values }, band) => values.forEach((value, cell) => (samples[cell * bands.length + band] = value)));
  const texts = [input.description, input.attribution, ...bands.flatMap(({ name, unit }) => [name, unit])];
  const place = [Float64Array.from(input.bounds), input.width, input.grid?.georeference] as const;
  const bytes = (await readers()).writeGeoTiff(...place, samples, texts);
  return new Blob([bytes as Uint8Array<ArrayBuffer>], { type: 'image/tiff' });
}
