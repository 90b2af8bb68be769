import type { CoordinateColumns, FileInfo, InfoOptions } from '../../wasm/shadecast_files.js';
import type { FileData } from '../core/files.js';
import type { Cancellable } from '../core/work.js';

export type { FileInfo };

export interface FileInfoOptions extends Omit<InfoOptions, 'columns'>, Cancellable {
  /** A table's columns of longitudes and of latitudes. */
  columns?: CoordinateColumns;
}

/**
 * What is in a file: where it lies, its units, its resolution, and what is left out. Further files are its sidecars or
 * buffers. In Node, a text is the path of a file or a folder.
 */
export async function fileInfo(
  files: FileData | FileData[] | string,
  options: FileInfoOptions = {},
): Promise<FileInfo> {
  return (await import('./describe.js')).describe(files, options);
}
