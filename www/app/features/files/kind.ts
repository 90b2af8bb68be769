/** What a file holds, told by its name and by samples of its text. */

import { CLOUD, SIDECAR, VECTORS } from '../../kit/text/names';

const RASTER = /\.(tiff?|asc|hgt|zip|pmtiles|vrt)$/i;
export const MODEL = /\.(ifc|ifc\.?zip|ifcxml|gltf|glb|obj|cityjson|city\.jsonl?)$/i;
/** The files that come with a model: its buffers, materials and textures. */
export const OF_MODEL = /\.(bin|mtl|png|jpe?g|webp|ktx2)$/i;
const WEATHER = [
  // EPW, and PVGIS.
  /^\W*DATA PERIODS\b|time\(UTC\)[^]*Gb\(n\)|\bGb?\(i\)/im,
  // A row that names a time and a kind of light. In a table of places it would name the latitude too.
  /^(?!.*\blat)(?=.*\b(date|time|hour|hr|observation|period)).*\b(GHI|DNI|ALLSKY_SFC_SW_DWN|shortwave_radiation)\b/im,
];

/** The columns by which tables of roofs, facades and streets are known. */
const RESULTS = [
  ['kwh_m2', 'tilt_deg'],
  ['sun_hours', 'cell_width_m'],
  ['shade_share', 'length_m'],
];

const SAMPLES = 8;
const SAMPLE_SIZE = 1 << 17;

/** Evenly spaced pieces of a file's text, from its start to its end. A small file is read whole. */
function samplesOf(file: File): Promise<string[]> {
  if (file.size <= SAMPLES * SAMPLE_SIZE) return Promise.all([file.text()]);
  const start = (index: number) => Math.round((index * (file.size - SAMPLE_SIZE)) / (SAMPLES - 1));
  return Promise.all(Array.from({ length: SAMPLES }, (_, at) => file.slice(start(at), start(at) + SAMPLE_SIZE).text()));
}

export type FileKind =
  'scene' | 'model' | 'raster' | 'route' | 'streets' | 'result' | 'buildings' | 'vectors' | 'weather' | 'points';

export async function kindOf(file: File): Promise<FileKind> {
  // A ZIP archive names its first member from byte 30 on. A mail program may have renamed the file.
  if (/\.shadecast$/i.test(file.name) || (await file.slice(30, 40).text()) === 'scene.json') return 'scene';
  if (MODEL.test(file.name)) return 'model';
  if (/\.pbf$/i.test(file.name)) return 'streets';
  // A ZIP archive lists its members at its end, and may be SRTM's.
  if (VECTORS.test(file.name) ? !/\.hgt/i.test(await file.slice(-999).text()) : /\.(dbf|shx|cpg)$/i.test(file.name))
    return 'vectors';
  if (RASTER.test(file.name) || CLOUD.test(file.name) || SIDECAR.test(file.name)) return 'raster';
  // Without its zeros, UTF-16 reads as far as these tests need.
  const text = (await samplesOf(file)).join('\n').replaceAll('\0', '');
  if (/^\W*ncols\s+\d/i.test(text.slice(0, 100))) return 'raster';
  if (RESULTS.some((columns) => columns.every((name) => new RegExp(`\\b${name}\\b`, 'i').test(text)))) return 'result';
  if (WEATHER.some((header) => header.test(text.slice(0, 20_000)))) return 'weather';
  if (/^[\s\ufffd]*</.test(text)) return /<(\w+:)?(trk|rte)pt\b/.test(text) ? 'route' : 'points';
  if (!/^\W*[{[]/.test(text.slice(0, 1000))) return 'points';
  if (text.includes('"CityJSON"')) return 'model';
  const count = (type: string) => text.match(new RegExp(`"type"\\s*:\\s*"(?:Multi)?${type}"`, 'g'))?.length ?? 0;
  const lines = count('LineString');
  if (lines > count('Polygon') && (lines > 1 ? lines > count('Point') : count('Point') < 100))
    return lines > 1 ? 'streets' : 'route';
  return count('Polygon') > count('Point') ? 'buildings' : 'points';
}
