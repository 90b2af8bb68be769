/** Files of buildings. */

import { signal, type Signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { withBuildings, type BuildingsOptions, type Terrain } from 'shadecast';
import { withProgress } from '../state/job';
import { panel } from '../state/store';
import { showBounds } from './bounds';
import { reused } from './reuse';

export interface BuildingFile {
  file: File;
  /** Metres, for the buildings that state none. With null, each is guessed from its neighbours. */
  defaultHeight: Signal<number | null>;
  /** The property that holds its heights, or '' for the usual ones. */
  heightField: Signal<string>;
}

/** The same for the basemap's buildings. */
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

/** Adds a file to those that are open. One of the same name is a newer state of it, and takes its place. */
export async function addBuildings(map: MapLibreMap, file: File, ground: Terrain): Promise<void> {
  const older = buildingFiles.value.find((other) => other.file.name === file.name);
  const added = { ...(older ?? buildingFileOf(file)), file };
  const built = await withProgress(`Reading ${file.name}`, ({ signal }) =>
    standOn(ground, file, optionsOf(added), signal),
  );
  if (!built) return;
  [buildingFiles.value, panel.value] = [[...buildingFiles.value.filter((other) => other !== older), added], 'data'];
  showBounds(map, built);
}
