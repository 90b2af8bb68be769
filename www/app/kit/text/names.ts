/** The names of files: those that are opened, and those that are exported. */

/** The ending of a file that belongs to the raster, cloud or file of features of the same name, such as a world file. */
export const SIDECAR =
  /(\.tiff?|\.asc|\.la[sz])?\.(tfw|tifw|tiffw|wld|prj|msk|(aux|shp)\.xml|dbf|shx|cpg|sb[nx]|qix|qmd|qpj|gpkg-(wal|shm))$/i;

/** The ending of a point cloud's file, also of one that `shadecast tile` has gridded. */
export const CLOUD = /\.(la[sz]|grid)$/i;

/** The ending of a binary file of features. */
export const VECTORS = /^(?!.*\.hgt\.zip$).*(\.gpkg|\.sh[pz]|\.fgb|parquet|\.zip)$/i;

/** An instant to the minute, in UTC and without the colon that file systems refuse. */
export const instantName = (time: number) => `${new Date(time).toISOString().slice(0, 16).replace(':', '')}Z`;

/** The name of an opened file without its ending, and without characters that are awkward in an export's name. */
export const stemOf = (name: string) =>
  name
    .replace(/\.\w+$/, '')
    .replaceAll(/[^\p{L}\p{N}]+/gu, '-')
    .slice(0, 40)
    .replaceAll(/^-|-$/g, '');

export const fileName = (ending: string, ...parts: (string | false | null | undefined)[]) =>
  `${['shadecast', ...parts].filter(Boolean).join('-')}.${ending}`;
