import { timeOf } from '../core/sun.js';
import type { Terrain } from '../core/terrain.js';
import type { GridOnFile, RasterWork } from '../jobs/raster.js';
import { run, WORKERS } from '../threads/run.js';
import type { Assumption } from './assumptions.js';
import { toSend, type FileData } from './files.js';
import { checkZoom, type WorkOptions } from './work.js';

/** The pixels of a Web Mercator image: 8,192 x 8,192 at most in all. */
export interface RasterArea {
  /** Its outer edges. */
  bounds: [west: number, south: number, east: number, north: number];
  width: number;
  height: number;
  /** The terrain zoom: if absent, the one that matches the pixels, or that of your own finer data. */
  zoom?: number;
}

/** Cells in any coordinate system. */
export interface RasterGrid {
  /** A code such as `EPSG:25832`. */
  crs: string;
  /** GDAL's geotransform: x of the first corner, x per column, x per row, y of the corner, y per column, y per row. */
  transform: [number, number, number, number, number, number];
  width: number;
  height: number;
  zoom?: number;
}

/** The CRS, the cells and the extent of a raster file. */
export interface RasterLike {
  like: FileData;
  zoom?: number;
}

/** One moment, or a period of up to a year. Without `stepMinutes`, each day is looked at at other clock times. */
export type RasterTime = ({ date: Date } | { from: Date; to: Date }) & { stepMinutes?: number };

/** What a raster shows. With a `date`, `hours`, `energy` and `light` are those of its day in `timeZone`. */
export type RasterMeasure = 'shade' | 'hours' | 'energy' | 'sky' | 'light';

export interface RasterOptions {
  /** If absent, `shade` for a moment and `hours` for a period. */
  measure?: RasterMeasure;
  /** One band for each month of the period. */
  by?: 'month';
  /** Counts only these clock times of each day, such as `09:00-17:00`. */
  between?: string;
  /** The place's clock, such as `Europe/Vienna`. Days, months and clock times need it. */
  timeZone?: string;
  /** Metres above the surface: 0 if absent. */
  above?: number;
  /** For `energy`: what `readWeather` gives. Without it the sky is always clear. */
  weather?: { readonly numbers: Float64Array };
  /** For `energy`: the clear sky's Linke turbidity, 3 if absent. */
  turbidity?: number;
  /** For `energy`: the share of light that the ground reflects, 0.2 if absent. */
  albedo?: number;
  /** A first picture: several times quicker, and some percent off. */
  rough?: boolean;
}

export type RasterRequest = (RasterArea | RasterGrid | RasterLike) & (RasterTime | { measure: 'sky' }) & RasterOptions;

export interface RasterBand {
  /** Such as `hours`, `direct` or `2026-01`. */
  name: string;
  unit: '1 sun, 0 shade' | 'hours' | 'kWh/m2' | 'share of the sky' | 'minutes after midnight';
  /** Row by row from the top, with NaN on unknown ground, and for first and last light where there is no sun. */
  values: Float32Array;
}

/** `values` and `unit` are those of the first band. On a grid of your own, `bounds` lie a little outside the cells. */
export interface SunRaster extends Required<RasterArea>, Omit<RasterBand, 'name'> {
  bands?: RasterBand[];
  /** Present unless the cells are Web Mercator pixels. */
  grid?: GridOnFile;
  description: string;
  /** The terrain's credit. */
  attribution: string;
  /** Why the values may be wrong, each with the remedy. */
  warnings?: string[];
  assumptions?: Assumption[];
}

const TITLES: Record<RasterMeasure, string> = {
  shade: 'Sun and shade',
  hours: 'Hours of direct sun',
  energy: "Energy on the surface's slope",
  sky: 'Sky view of a level surface',
  light: 'First and last direct sun',
};

/** The rows that the engine finishes together. */
const WINDOW = 256;

function workOf(request: RasterRequest): RasterWork {
  const { measure = 'date' in request ? 'shade' : 'hours', by, between, timeZone } = request;
  const { above = 0, turbidity = NaN, albedo = NaN, rough = false } = request;
  const dates = 'date' in request ? [request.date] : 'from' in request ? [request.from, request.to] : [];
  const isSum = measure === 'hours' || measure === 'energy';
  const needsClock = measure === 'light' || (isSum && (dates.length === 1 || by || between));
  const fault = [
    !Object.hasOwn(TITLES, measure) && `The measure must be one of ${Object.keys(TITLES).join(', ')}.`,
    measure === 'shade' && dates.length !== 1 && 'Shade needs a date.',
    measure !== 'sky' && dates.length === 0 && 'Give a date, or from and to.',
    by !== undefined && by !== 'month' && "by must be 'month'.",
    !isSum && (by || between) && 'by and between go with hours and energy.',
    measure !== 'energy' && request.weather && 'weather goes with energy.',
    needsClock && !timeZone && "Days, months and clock times need the place's timeZone, such as Europe/Vienna.",
  ].find(Boolean);
  if (fault) throw new RangeError(fault);
  // An unknown zone throws here.
  const clock = needsClock ? new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone : undefined;
  return {
    measure,
    times: measure === 'sky' ? [] : dates.map(timeOf),
    step: 'stepMinutes' in request ? request.stepMinutes : undefined,
    timeZone: clock,
    between,
    byMonth: by === 'month',
    air: [turbidity, albedo],
    weather: request.weather?.numbers,
    above,
    zoom: checkZoom(request.zoom),
    rough,
  };
}

async function cellsOf(request: RasterRequest, { signal }: WorkOptions) {
  if ('like' in request) {
    const file = await toSend(request.like, 2000);
    const grid = await run('gridOfFile', { file }, { signal, fileSize: file.size });
    return { width: grid.width, height: grid.height, place: grid.transform, grid };
  }
  const { width, height } = request;
  if (![width, height].every((side) => Number.isInteger(side) && side > 0 && side < 2 ** 31)) {
    throw new RangeError(`The size must be whole numbers of pixels, but is ${width} x ${height}.`);
  }
  if (!('crs' in request)) return { width, height, place: request.bounds };
  const { crs, transform } = request;
  return { width, height, place: transform, grid: await run('gridOf', { width, height, crs, transform }, { signal }) };
}

/** A measure of the sun for every cell of a grid, worked out on the CPU by the workers, whatever a map shows. */
export async function sunRaster(
  terrain: Terrain,
  request: RasterRequest,
  { signal, onProgress }: WorkOptions = {},
): Promise<SunRaster & Required<Pick<SunRaster, 'bands' | 'warnings' | 'assumptions'>>> {
  const work = workOf(request);
  const cells = await cellsOf(request, { signal });
  const { width, height, grid } = cells;

  // A raster equals its pieces, so each worker takes a strip. If one fails, the others stop.
  const rows = Math.max(Math.ceil(height / WORKERS / WINDOW), 2) * WINDOW;
  const [shares, failure] = [new Array<number>(Math.ceil(height / rows)).fill(0), new AbortController()];
  const stop = () => failure.abort(signal?.reason);
  signal?.throwIfAborted();
  signal?.addEventListener('abort', stop);
  const strips = await Promise.all(
    shares.map((_, strip) => {
      const [top, end] = [strip * rows, Math.min((strip + 1) * rows, height)];
      const tell = (share: number) => {
        shares[strip] = share * (end - top);
        onProgress?.(shares.reduce((sum, done) => sum + done) / height);
      };
      return run('raster', { terrain, cells, work, top, end }, { signal: failure.signal, onProgress: tell });
    }),
  ).finally(() => (signal?.removeEventListener('abort', stop), stop()));

  const { zoom, names, units, method, bounds } = strips[0]!;
  const bands = names.map((name, band) => {
    const values = new Float32Array(width * height);
    strips.forEach(({ planes }, strip) => {
      const length = planes.length / names.length;
      values.set(planes.subarray(band * length, (band + 1) * length), strip * rows * width);
    });
    return { name, unit: units[band] as RasterBand['unit'], values };
  });
  const [from, to] = work.times.map((time) => new Date(time).toISOString());
  const when = to
    ? ` from ${from} to ${to}`
    : from
      ? ` ${work.measure === 'shade' ? 'at' : 'on the day of'} ${from}`
      : '';
  const clock = [work.between && `, ${work.between} each day`, work.timeZone && `, by the clock of ${work.timeZone}`];
  const sky = work.measure === 'energy' ? (work.weather ? ', in real weather' : ', under a clear sky') : '';
  return {
    bounds: 'bounds' in request && !grid ? request.bounds : (bounds as RasterArea['bounds']),
    width,
    height,
    zoom,
    values: bands[0]!.values,
    unit: bands[0]!.unit,
    bands,
    ...(grid && { grid }),
    description: TITLES[work.measure] + when + clock.join('') + sky + method,
    attribution: terrain.info.attribution,
    assumptions: strips[0]!.assumptions,
    warnings: [...new Set(strips.flatMap((strip) => strip.warnings)), ...(grid?.warning ? [grid.warning] : [])],
  };
}

/** A cloud-optimised GeoTIFF with a named float32 band for each of the raster's, whose no-data is NaN. */
export async function toGeoTiff(raster: SunRaster): Promise<Blob> {
  const { bounds, width, values, unit, grid, description, attribution } = raster;
  // Whoever has replaced `values` wants those written.
  const [first, ...others] = raster.bands ?? [];
  const bands = [{ name: first?.name ?? '', unit, values }, ...others];
  return run('geoTiff', { bounds, width, grid, bands, description, attribution });
}
