/** Elevation from users' files. */

import type { FileInfo, HeightUnit } from '../../wasm/shadecast_files.js';
import { bytesOf, nameOf, toSend, type FileData } from '../core/files.js';
import { init, wasm } from '../core/wasm.js';
import type { Cancellable } from '../core/work.js';
import { run } from '../threads/run.js';
import { madeIn } from './remote.js';
import { absolute, isPath, Terrain } from './terrain.js';

export interface ElevationOptions extends Cancellable {
  /** `EPSG:25830` or a PROJ string, for rasters that name no usable CRS. If all name the same, it replaces that. */
  crs?: string;
  /** The unit of their heights, in the same way. */
  zUnit?: HeightUnit;
  /** Whether the heights are those of roofs and treetops rather than of bare ground. */
  surface?: boolean;
  /** For `withTrees`: each pixel is level, so that crowns get no sloping skirts. */
  canopy?: boolean;
  /** Hears the share of a point cloud that has been gridded, from 0 to 1. */
  onProgress?: (share: number) => void;
}

/** @internal What was understood of rasters, by their terrain and by their first file, which is then not read again. */
export const understood = new WeakMap<object, { info: FileInfo; crs?: string; zUnit?: HeightUnit }>();

/** The megabytes of rasters that a page can hold. `shadecast tile` has no such limit. */
const MAX_RASTERS = 1000;

/**
 * Opens GeoTIFFs, ASCII grids and SRTM `.hgt` files, zipped or not, as one terrain; or the LAS and LAZ files of a point
 * cloud; or one PMTiles archive of any size. Sidecars among the files (`.prj`, `.tfw`, `.aux.xml`, `.msk`) go with the
 * file of their name.
 *
 * A text is the URL of a cloud-optimised GeoTIFF or of COPC. With `canopy`, it may be `'canopy'` for the worldwide
 * heights of trees. In Node, it may also be the path of a file, whose sidecars are found beside it, or of a folder.
 */
export async function openElevation(
  files: FileData | string | (FileData | string)[],
  options: ElevationOptions = {},
): Promise<Terrain> {
  const { crs, zUnit, surface = false, canopy, signal, onProgress } = options;
  const isAddress = (file: unknown) => typeof file === 'string' && (file === 'canopy' || !isPath(file));
  const urls = [files]
    .flat()
    .filter((file): file is string => isAddress(file))
    .map((url) => (url === 'canopy' ? url : absolute(url)));
  const blobsOf = async (file: FileData | string): Promise<Blob[]> => {
    if (isAddress(file)) return [];
    if (typeof file === 'string') return (await import('./disk.js')).filesAt(file);
    return [file instanceof Blob ? file : new Blob([file as BlobPart])];
  };
  const blobs = (await Promise.all([files].flat().map(blobsOf))).flat();
  await init();
  const [first] = blobs;
  if (first && blobs.length === 1 && (await first.slice(0, 7).text()) === 'PMTiles') {
    const slice = (offset: number, length: number) => bytesOf(first.slice(offset, offset + length));
    return new Terrain(await wasm().WebTerrain.ofArchive(nameOf(first, 'the archive'), surface, slice));
  }
  const fileSize = blobs.reduce((size, blob) => size + blob.size, 0);
  if (fileSize > MAX_RASTERS * 1e6) {
    const error = new RangeError(
      'Rasters and point clouds may have 1,000 MB in all. Turn larger ones into tiles with `shadecast tile`.',
    );
    throw Object.assign(error, { code: 'file-too-large', limit: MAX_RASTERS });
  }
  const sent = await Promise.all(blobs.map((blob) => toSend(blob, MAX_RASTERS, nameOf(blob, 'the raster'))));
  const opened = await run(
    'elevation',
    { files: [...sent, ...urls], crs, zUnit, surface, canopy },
    { signal, fileSize, onProgress },
  );
  const bare = opened.ofBare && madeIn({ terrain: opened.bare, description: opened.ofBare });
  if (!bare) opened.bare.free();
  const terrain = Object.assign(madeIn(opened, bare?.handle), { warnings: opened.warnings });
  for (const key of [terrain, first ?? terrain]) understood.set(key, { info: opened.info, crs, zUnit });
  return terrain;
}
