import type { FileInfoOptions, LayerReport } from 'shadecast';

export interface AboutProps {
  /** The file, and then its sidecars. */
  files: [File, ...File[]];
  options?: FileInfoOptions;
  /** Where the scene has it, and the warnings that its panel shows. */
  report?: LayerReport;
  /** Its card stays shut until it is asked for. */
  isQuiet?: boolean;
  /** Parts of the other lines that its panel has already. The card leaves those out. */
  told?: readonly string[];
}
