/** Made-up lidar, in metres east and north of the small town's home. */

/** `PLOT_CRS`, as a `.prj` has it. */
export const PLOT_PRJ =
  'PROJCS["Plot",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137,298.257223563]],' +
  'PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],' +
  'PARAMETER["Central_Meridian",11],PARAMETER["Latitude_Of_Origin",47],PARAMETER["Scale_Factor",1],UNIT["Meter",1]]';

const [HEADER, RECORD, SCALE] = [227, 20, 0.001];

/**
 * LAS 1.2 without a CRS, with a pulse every `step` metres within some bounds. `met(east, north)` gives the height and the
 * class of what a pulse meets.
 */
export function lasOf([west, south, east, north], step, met) {
  const points = [];
  for (let y = south + step / 2; y < north; y += step) {
    for (let x = west + step / 2; x < east; x += step) points.push([x, y, ...met(x, y)]);
  }
  const bytes = Buffer.alloc(HEADER + RECORD * points.length);
  bytes.write('LASF');
  bytes.set([1, 2], 24);
  bytes.writeUInt16LE(HEADER, 94);
  bytes.writeUInt32LE(HEADER, 96);
  bytes.writeUInt16LE(RECORD, 105);
  [107, 111].forEach((at) => bytes.writeUInt32LE(points.length, at));
  const numbers = [SCALE, SCALE, SCALE, 0, 0, 0, east, west, north, south, 1000, 0];
  numbers.forEach((number, index) => bytes.writeDoubleLE(number, 131 + 8 * index));
  for (const [index, [x, y, z, kind]] of points.entries()) {
    const at = HEADER + RECORD * index;
    [x, y, z].forEach((metres, axis) => bytes.writeInt32LE(Math.round(metres / SCALE), at + 4 * axis));
    // The first of one return.
    bytes.set([0b1001, kind], at + 14);
  }
  return bytes;
}

/** Level ground at `level`, and a block of some class on it. */
export const withBlock =
  ([west, south, east, north], height, { level = 600, kind = 6 } = {}) =>
  (x, y) =>
    x > west && x < east && y > south && y < north ? [level + height, kind] : [level, 2];
