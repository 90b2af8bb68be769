import type { RasterQuestion } from '../../wasm/shadecast_answers.js';
import type { GridOnFile, RasterToWrite } from '../../wasm/shadecast_files.js';
import { answers } from '../core/answers.js';
import { bytesOf, type SentFile } from '../core/files.js';
import { openGpu } from '../gpu/device.js';
import type { JobContext, OnTerrain } from './context.js';

/** The rows from `top` up to `end`. A `grid` gives the CRS of a question that has a transform. */
export async function raster(
  input: OnTerrain & RasterQuestion & { grid?: GridOnFile; top: number; end: number },
  { stop, onProgress, readers }: JobContext,
) {
  answers().offerGpu(openGpu);
  const projection = input.grid && new (await readers()).WebProjection(input.grid);
  try {
    const toLonLat = projection && ((x: number, y: number) => projection.toLonLat(x, y));
    return await input.terrain.raster(input, toLonLat, input.top, input.end, onProgress, stop);
  } finally {
    projection?.free();
  }
}

export async function gridOfFile({ file }: { file: SentFile }, { readers }: JobContext) {
  return (await readers()).gridOfFile(file.name, await bytesOf(file.data));
}

export async function gridInCrs(
  { width, height, crs, transform }: { width: number; height: number; crs: string; transform: number[] },
  { readers }: JobContext,
) {
  return (await readers()).gridInCrs(width, height, Float64Array.from(transform), crs);
}

export async function geoTiff(raster: RasterToWrite, { readers }: JobContext): Promise<Blob> {
  return new Blob([(await readers()).writeGeoTiff(raster)], { type: 'image/tiff' });
}

export async function qgisStyle(
  { name, unit, number, values }: { name: string; unit: string; number: number; values: Float32Array },
  { readers }: JobContext,
): Promise<string> {
  return (await readers()).qgisStyle(name, unit, number, values);
}
