/** The buildings that stand already: the basemap's, and those of files. */

import { signal, type Signal } from '@preact/signals';
import { withBuildings, type BuildingsOptions, type BuildingTiles, type Terrain } from 'shadecast';
import { reused } from './reuse';

export interface BuildingFile {
  file: File;
  /** Metres, for the buildings that state none. With null, each is guessed from its neighbours. */
  defaultHeight: Signal<number | null>;
  /** The property that holds its heights, or '' for the usual ones. */
  heightField: Signal<string>;
}

export const useBasemapBuildings = signal(true);
/** Where the basemap that is shown keeps its buildings, if it has any. */
export const buildingTiles = signal<BuildingTiles | undefined>(undefined);
/** Metres, for the basemap's buildings that state none. With null, each is guessed from its neighbours. */
export const basemapHeight = signal<number | null>(null);

export const buildingFiles = signal<BuildingFile[]>([]);

export const buildingFileOf = (file: File): BuildingFile => ({
  file,
  defaultHeight: signal(null),
  heightField: signal(''),
});

/** How the person wants a file read. */
export const optionsOf = ({ defaultHeight, heightField }: BuildingFile): BuildingsOptions => ({
  defaultHeight: defaultHeight.value ?? undefined,
  heightField: heightField.value || undefined,
});

export const standOn = (ground: Terrain, file: File, options: BuildingsOptions, cancel?: AbortSignal) =>
  reused(file, ground, options, () => withBuildings(ground, file, { ...options, signal: cancel }));
