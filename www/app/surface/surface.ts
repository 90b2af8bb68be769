/** What the person adds to the elevation source: their own rasters, heights above ground, and buildings. */

import { effect, signal, type Signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { openElevation, overlay, withBuildings, withHeights, type Terrain, type TerrainInfo } from 'shadecast';
import { frame } from '../map/frame';
import { withProgress } from '../state/job';
import { resource } from '../state/resource';
import { panel, sourceTerrain, terrain } from '../state/store';
import { buildingTiles, useBasemapBuildings } from './basemap-buildings';
import { plannedFeatures } from './planned';

export interface Raster {
  file: File;
  /** Bare ground, a surface that already has its buildings and trees, or heights above the ground. */
  kind: Signal<'ground' | 'surface' | 'heights'>;
  /** For a file that names none. */
  crs: Signal<string>;
  feet: Signal<boolean>;
  /** The last reading of the file, which is kept however often the layers around it change. */
  read?: { options: string; terrain: Promise<Terrain> };
}

export const rasters = signal<Raster[]>([]);
export const under = signal<'top' | 'ground'>('top');
export const buildingFile = signal<File | null>(null);
export const defaultHeight = signal(10);

function read(raster: Raster): Promise<Terrain> {
  const options = {
    crs: raster.crs.value.trim() || undefined,
    zUnit: raster.feet.value ? ('feet' as const) : undefined,
    surface: raster.kind.value === 'surface',
  };
  if (raster.read?.options !== JSON.stringify(options)) {
    raster.read = { options: JSON.stringify(options), terrain: openElevation([raster.file], options) };
  }
  return raster.read.terrain;
}

/** A file without a usable CRS is listed all the same, so that it can be given one. */
export async function addRaster(map: MapLibreMap, file: File): Promise<void> {
  const raster: Raster = { file, kind: signal('ground'), crs: signal(''), feet: signal(false) };
  const opened = await withProgress(`Reading ${file.name}`, () => read(raster)).catch((error: unknown) => {
    if (!/CRS/.test(String(error))) throw error;
    return null;
  });
  if (opened === undefined) return;
  [rasters.value, panel.value] = [[...rasters.value, raster], 'data'];
  if (opened) showBounds(map, opened.info);
}

export function showBounds(map: MapLibreMap, { bounds }: Pick<TerrainInfo, 'bounds'>): void {
  if (bounds) frame(map, { lng: [bounds[0], bounds[2]], lat: [bounds[1], bounds[3]] }, 17);
}

export async function addBuildings(map: MapLibreMap, file: File): Promise<void> {
  const built = await withProgress(`Reading ${file.name}`, () => withBuildings(sourceTerrain.value!, file));
  if (!built) return;
  [buildingFile.value, panel.value] = [file, 'data'];
  showBounds(map, built);
}

type Buildings = Parameters<typeof withBuildings>[1];

/** All of it as one terrain, which shade, hours, markers and place answers share. */
export const surface = resource(() => {
  const drawn = plannedFeatures.value.length > 0 && { type: 'FeatureCollection', features: plannedFeatures.value };
  const buildings = [useBasemapBuildings.value && buildingTiles.value, buildingFile.value, drawn].filter(
    (each) => !!each,
  );
  if (!sourceTerrain.value || rasters.value.length + buildings.length === 0) return null;
  const layers = rasters.value.map((raster) => ({ raster, kind: raster.kind.value, opening: read(raster) }));
  return stack(sourceTerrain.value, layers, buildings, { under: under.value, defaultHeight: defaultHeight.value });
});

async function stack(
  source: Terrain,
  layers: { raster: Raster; kind: string; opening: Promise<Terrain> }[],
  buildings: Buildings[],
  { under, defaultHeight }: { under: 'top' | 'ground'; defaultHeight: number },
) {
  const built = { terrain: source, count: 0, warnings: new Set<string>(), failures: new Map<Raster, unknown>() };
  const groundFirst = layers.toSorted((a, b) => Number(a.kind === 'heights') - Number(b.kind === 'heights'));
  for (const { raster, kind, opening } of groundFirst) {
    try {
      const layer = await opening;
      built.terrain = kind === 'heights' ? withHeights(built.terrain, layer, { under }) : overlay(layer, built.terrain);
    } catch (error) {
      built.failures.set(raster, error);
    }
  }
  for (const each of buildings) {
    const { terrain, count, warnings } = await withBuildings(built.terrain, each, { defaultHeight });
    built.terrain = terrain;
    built.count += count;
    for (const warning of warnings) built.warnings.add(warning);
  }
  return built;
}

effect(() => {
  const { value, pending } = surface.value;
  if (!pending || !terrain.peek()) terrain.value = value?.terrain ?? sourceTerrain.value;
});
