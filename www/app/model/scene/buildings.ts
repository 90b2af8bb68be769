/** The buildings that stand already: the basemap's, and those of files. */

import { signal, type Signal } from '@preact/signals';
import type { mapBuildings, SceneLayer } from 'shadecast';
import { vectorSource } from './vectors';

export interface BuildingFile {
  file: File;
  /** Metres, for the buildings that state none. With null, each is guessed from its neighbours. */
  defaultHeight: Signal<number | null>;
  /** The property that holds its heights, or '' for the usual ones. */
  heightField: Signal<string>;
}

export const useBasemapBuildings = signal(true);
/** Where the basemap that is shown keeps its buildings, if it has any. */
export const buildingTiles = signal<ReturnType<typeof mapBuildings>>(undefined);
/** Metres, for the basemap's buildings that state none. With null, each is guessed from its neighbours. */
export const basemapHeight = signal<number | null>(null);

export const buildingFiles = signal<BuildingFile[]>([]);

export const buildingFileOf = (file: File): BuildingFile => ({
  file,
  defaultHeight: signal(null),
  heightField: signal(''),
});

export const buildingsLayer = ({ file, defaultHeight, heightField }: BuildingFile): SceneLayer => ({
  kind: 'buildings',
  ...vectorSource(file),
  defaultHeight: defaultHeight.value ?? undefined,
  heightField: heightField.value || undefined,
});

/** The picture shows the basemap's buildings from this terrain zoom on, where a house fills a few pixels. A city's tiles weigh up to 1 MB each. */
const BUILDINGS_ZOOM = 15;

/** The layer of the basemap's buildings, if they count. */
export function basemapLayer(): SceneLayer[] {
  const tiles = useBasemapBuildings.value ? buildingTiles.value : undefined;
  if (!tiles) return [];
  // Only the host is named, since any other part of a URL may hold a key.
  const name = `those of the basemap, from ${new URL(tiles.url, location.href).host}`;
  const { url: source, maxzoom: maxZoom, attribution } = tiles;
  const defaultHeight = basemapHeight.value ?? undefined;
  return [{ kind: 'building-tiles', source, name, maxZoom, fromZoom: BUILDINGS_ZOOM, defaultHeight, attribution }];
}
