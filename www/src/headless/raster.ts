import type { RasterBand, RasterMeasure, RasterQuestion, Weather } from '../../wasm/shadecast_answers.js';
import type { GridOnFile } from '../../wasm/shadecast_files.js';
import { toSend, type FileData } from '../core/files.js';
import { timeOf } from '../core/sun.js';
import type { WorkOptions } from '../core/work.js';
import type { Terrain } from '../terrain/terrain.js';
import { run } from '../threads/run.js';
import type { Assumption } from './assumptions.js';
import { checkZoom } from './sight.js';
import { stripsOf } from './strips.js';

export type { RasterBand, RasterMeasure };

/** The pixels of a Web Mercator image: 8,192 x 8,192 at most in all. */
export interface RasterArea {
  /** Its outer edges. */
  bounds: [west: number, south: number, east: number, north: number];
  width: number;
  height: number;
  /** The terrain zoom: if absent, that of the pixels, or of the data if this is finer and the work allows. */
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
  /** With `ground`, `above` counts from the ground under roofs and crowns, and a cell inside a building is NaN. */
  heightFrom?: 'auto' | 'surface' | 'ground';
  /** `auto`, if absent, takes a hardware GPU where the work repays opening it. The CPU takes over from a GPU that is lacking or fails. */
  backend?: 'auto' | 'cpu' | 'gpu';
  /** For `energy`: what `readWeather` gives. Without it the sky is always clear. */
  weather?: Weather;
  /** For `energy`: the clear sky's Linke turbidity, 3 if absent. */
  turbidity?: number;
  /** For `energy`: the share of light that the ground reflects, 0.2 if absent. */
  albedo?: number;
  /** A first picture: several times quicker, and some percent off. */
  rough?: boolean;
}

export type RasterRequest = (RasterArea | RasterGrid | RasterLike) & (RasterTime | { measure: 'sky' }) & RasterOptions;

/** `values` and `unit` are those of the first band. On a grid of your own, `bounds` lie a little outside the cells. */
export interface SunRaster extends Required<RasterArea>, Omit<RasterBand, 'name'> {
  bands: RasterBand[];
  /** Present unless the cells are Web Mercator pixels. */
  grid?: GridOnFile;
  description: string;
  /** `gpu` if a GPU has done all the work. */
  backend: 'cpu' | 'gpu';
  /** `the CPU`, or the name of a GPU. Where the CPU took a GPU's place, it says why. */
  computedOn: string;
  /** The terrain's credit. */
  attribution: string;
  /** Why the values may be wrong, each with the remedy. */
  warnings: string[];
  assumptions: Assumption[];
}

const TITLES: Record<RasterMeasure, string> = {
  shade: 'Sun and shade',
  hours: 'Hours of direct sun',
  energy: "Energy on the surface's slope",
  sky: 'Sky view of a level surface',
  light: 'First and last direct sun',
};

/** What a request asks, apart from its cells. */
type Asked = Omit<RasterQuestion, 'width' | 'height' | 'placement'>;

function askedBy(request: RasterRequest): Asked {
  const { measure = 'date' in request ? 'shade' : 'hours', by, between, timeZone } = request;
  const { above = 0, turbidity, albedo, weather, rough = false, heightFrom = 'auto', backend = 'auto' } = request;
  const dates = 'date' in request ? [request.date] : 'from' in request ? [request.from, request.to] : [];
  const isSum = measure === 'hours' || measure === 'energy';
  const needsClock = measure === 'light' || (isSum && (dates.length === 1 || by || between));
  const fault = [
    !Object.hasOwn(TITLES, measure) && `The measure must be one of ${Object.keys(TITLES).join(', ')}.`,
    measure === 'shade' && dates.length !== 1 && 'Shade needs a date.',
    measure !== 'sky' && dates.length === 0 && 'Give a date, or from and to.',
    by !== undefined && by !== 'month' && "by must be 'month'.",
    !isSum && (by || between) && 'by and between go with hours and energy.',
    measure !== 'energy' && weather && 'weather goes with energy.',
    !['auto', 'surface', 'ground'].includes(heightFrom) && "A map's heightFrom must be 'auto', 'surface' or 'ground'.",
    !['auto', 'cpu', 'gpu'].includes(backend) && "backend must be 'auto', 'cpu' or 'gpu'.",
    needsClock && !timeZone && "Days, months and clock times need the place's timeZone, such as Europe/Vienna.",
  ].find(Boolean);
  if (fault) throw new RangeError(fault);
  const [first, last] = measure === 'sky' ? [] : dates.map(timeOf);
  return {
    measure,
    when:
      first === undefined ? undefined : last === undefined ? { date: first } : { period: { from: first, to: last } },
    stepMinutes: 'stepMinutes' in request ? request.stepMinutes : undefined,
    timeZone: needsClock ? timeZone : undefined,
    between,
    byMonth: by === 'month',
    turbidity,
    albedo,
    weather,
    above,
    heightFrom,
    backend,
    zoom: checkZoom(request.zoom),
    rough,
  };
}

/** Such as `Hours of direct sun from … to …, by the clock of Europe/Vienna`. */
function titleOf({ measure, when, between, timeZone, weather }: Asked): string {
  const iso = (time: number) => new Date(time).toISOString();
  return [
    TITLES[measure],
    when && 'period' in when ? ` from ${iso(when.period.from)} to ${iso(when.period.to)}` : '',
    when && 'date' in when ? ` ${measure === 'shade' ? 'at' : 'on the day of'} ${iso(when.date)}` : '',
    between ? `, ${between} each day` : '',
    timeZone ? `, by the clock of ${timeZone}` : '',
    measure === 'energy' ? (weather ? ', in real weather' : ', under a clear sky') : '',
  ].join('');
}

async function cellsOf(request: RasterRequest, { signal }: WorkOptions) {
  if ('like' in request) {
    const file = await toSend(request.like, 2000);
    const grid = await run('gridOfFile', { file }, { signal, fileSize: file.size });
    return { width: grid.width, height: grid.height, placement: { transform: grid.transform }, grid };
  }
  const { width, height } = request;
  if (![width, height].every((side) => Number.isInteger(side) && side > 0 && side < 2 ** 31)) {
    throw new RangeError(`The size must be whole numbers of pixels, but is ${width} x ${height}.`);
  }
  if (!('crs' in request)) return { width, height, placement: { bounds: request.bounds } };
  const { crs, transform } = request;
  return {
    width,
    height,
    placement: { transform },
    grid: await run('gridInCrs', { width, height, crs, transform }, { signal }),
  };
}

/** A measure of the sun for every cell of a grid, worked out by the workers or a GPU, whatever a map shows. */
export async function sunRaster(
  terrain: Terrain,
  request: RasterRequest,
  options: WorkOptions = {},
): Promise<SunRaster> {
  const asked = askedBy(request);
  const cells = await cellsOf(request, options);
  const { width, height, grid } = cells;

  const strips = await stripsOf({ terrain, ...asked, ...cells }, options);
  const { zoom, method, bounds, computedOn, isFromGpu } = strips[0]!;
  const bands = strips[0]!.bands.map(({ name, unit }, band) => {
    const values = new Float32Array(width * height);
    let filled = 0;
    for (const strip of strips) {
      values.set(strip.bands[band]!.values, filled);
      filled += strip.bands[band]!.values.length;
    }
    return { name, unit, values };
  });
  return {
    bounds: 'bounds' in request && !grid ? request.bounds : bounds,
    width,
    height,
    zoom,
    values: bands[0]!.values,
    unit: bands[0]!.unit,
    bands,
    ...(grid && { grid }),
    description: titleOf(asked) + method,
    backend: isFromGpu ? 'gpu' : 'cpu',
    computedOn,
    attribution: terrain.info.attribution,
    assumptions: strips[0]!.assumptions,
    warnings: [...new Set(strips.flatMap((strip) => strip.warnings)), ...(grid?.warning ? [grid.warning] : [])],
  };
}

/** A cloud-optimised GeoTIFF with a named float32 band for each of the raster's, whose no-data is NaN. */
export async function toGeoTiff(raster: SunRaster): Promise<Blob> {
  const { bounds, width, height, values, unit, grid, description, attribution, assumptions, warnings } = raster;
  // `values` are the first band's, unless the caller has replaced them.
  const [first, ...others] = raster.bands;
  const bands = [{ name: first!.name, unit, values: new Float32Array(values) }, ...others];
  return run('geoTiff', { bounds, width, height, grid, bands, description, attribution, assumptions, warnings });
}

/** The text of a `.qml` file by which QGIS shows one band in Shadecast's colours. Save it with the GeoTIFF's name. */
export async function toQgisStyle({ bands }: SunRaster, band = 0): Promise<string> {
  if (!bands[band]) throw new RangeError(`There is no band ${band} among ${bands.length}.`);
  return run('qgisStyle', { ...bands[band], number: band + 1 });
}
