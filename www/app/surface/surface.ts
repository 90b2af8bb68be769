/** What the person adds to the elevation source: their own rasters, heights above ground, and buildings. */

import { signal } from '@preact/signals';
import { openElevation, overlay, withBuildings, withHeights, type Terrain } from 'shadecast';
import { resource } from '../state/resource';
import { sourceTerrain } from '../state/store';

export interface Raster {
  files: File[];
  /** Bare ground, a surface that already has its buildings and trees, or heights above the ground. */
  kind: 'ground' | 'surface' | 'heights';
  crs: string;
}

export type Building = GeoJSON.Feature<GeoJSON.Polygon, { height: number }>;

export const rasters = signal<Raster[]>([]);
export const under = signal<'top' | 'ground'>('top');
export const buildingFile = signal<{ name: string; features: GeoJSON.Feature[] } | null>(null);
export const basemapBuildings = signal<GeoJSON.Feature[]>([]);
export const planned = signal<Building[]>([]);
export const defaultHeight = signal(10);

const opened = new WeakMap<Raster, Promise<Terrain>>();

/** Reads a raster once, however often the layers above it change. */
export function openRaster(raster: Raster): Promise<Terrain> {
  const { files, crs, kind } = raster;
  if (!opened.has(raster)) opened.set(raster, openElevation(files, { crs: crs || undefined, surface: kind === 'surface' }));
  return opened.get(raster)!;
}

/** All of it as one terrain, which shade, hours, markers and place answers share. */
export const surface = resource(() => {
  const features = [...(buildingFile.value?.features ?? []), ...basemapBuildings.value, ...planned.value];
  if (!sourceTerrain.value || rasters.value.length + features.length === 0) return null;
  return stack(sourceTerrain.value, rasters.value, features, { under: under.value, defaultHeight: defaultHeight.value });
});

async function stack(source: Terrain, layers: Raster[], features: GeoJSON.Feature[], options: { under: 'top' | 'ground'; defaultHeight: number }) {
  let terrain = source;
  for (const raster of layers.filter(({ kind }) => kind !== 'heights')) terrain = overlay(await openRaster(raster), terrain);
  for (const raster of layers.filter(({ kind }) => kind === 'heights')) terrain = withHeights(terrain, await openRaster(raster), options);
  if (features.length === 0) return { terrain, count: 0, warnings: [] };
  return withBuildings(terrain, { type: 'FeatureCollection', features }, options);
}
