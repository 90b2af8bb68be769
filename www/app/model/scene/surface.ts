/** The elevation source with all that the person adds to it, as one terrain which every answer shares. */

import { effect, signal } from '@preact/signals';
import {
  overlay,
  withBuildings,
  withHeights,
  type BuildingsOptions,
  type BuildingTiles,
  type BuiltUp,
  type Terrain,
} from 'shadecast';
import { resource } from '../../kit/work/resource';
import { drawsSolids } from '../view/view';
import { basemapHeight, buildingFiles, buildingTiles, optionsOf, standOn, useBasemapBuildings } from './buildings';
import { showing } from './proposal';
import { hiddenAmong, rasters, readRaster, under, type Raster } from './rasters';
import { reused } from './reuse';
import { sourceTerrain } from './source';
import { townLayers, type TownLayers } from './town-stack';

/** The picture shows the basemap's buildings from this terrain zoom on, where a house fills a few pixels. A city's tiles weigh up to 1 MB each. */
const BUILDINGS_ZOOM = 15;

interface Layers {
  rasters: { raster: Raster; isHeights: boolean; opening: Promise<Terrain> }[];
  under: 'top' | 'ground';
  basemap?: BuildingTiles;
  basemapHeight?: number;
  files: { file: File; options: BuildingsOptions }[];
  town?: TownLayers;
}

export const surface = resource((cancel) => {
  const layers: Layers = {
    rasters: rasters.value.map((raster) => ({
      raster,
      isHeights: raster.kind.value === 'heights',
      opening: readRaster(raster),
    })),
    under: under.value,
    basemap: useBasemapBuildings.value ? buildingTiles.value : undefined,
    basemapHeight: basemapHeight.value ?? undefined,
    files: buildingFiles.value.map((each) => ({ file: each.file, options: optionsOf(each) })),
    town: townLayers(),
  };
  const isEmpty = !layers.basemap && !layers.town && layers.rasters.length + layers.files.length === 0;
  return sourceTerrain.value && !isEmpty && stack(sourceTerrain.value, layers, cancel);
});

/** What another file of buildings will stand on. */
export const groundForBuildings = (): Terrain => surface.peek().value?.built ?? sourceTerrain.peek()!;

/** The ground alone, on which a model is placed. */
export const bareGround = (): Terrain => surface.peek().value?.bare ?? sourceTerrain.peek()!;

/** A file that fails is left out, and listed among the `failures`. */
async function stack(source: Terrain, layers: Layers, cancel: AbortSignal) {
  const failures = new Map<File, unknown>();
  const opened = [];
  for (const { raster, isHeights, opening } of layers.rasters) {
    const terrain = await opening.catch((error: unknown) => void failures.set(raster.files[0], error));
    if (terrain) opened.push({ raster, isHeights, terrain });
  }
  // The finest lies on top, and of equals the one that was opened last.
  const grounds = opened
    .filter(({ isHeights }) => !isHeights)
    .sort((a, b) => a.terrain.info.maxZoom - b.terrain.info.maxZoom);
  let [top, bare] = [source, source];
  for (const { terrain, isHeights } of [...grounds, ...opened.filter(({ isHeights }) => isHeights)]) {
    const [ground, options] = [top, isHeights ? { under: layers.under } : {}];
    top = await reused(terrain, ground, options, () =>
      isHeights ? withHeights(ground, terrain, options) : overlay(terrain, ground),
    );
    if (!isHeights) bare = top;
  }

  const built = { count: 0, warnings: new Set(opened.flatMap(({ terrain }) => terrain.warnings)) };
  async function add(name: string, building: (ground: Terrain) => Promise<BuiltUp>) {
    cancel.throwIfAborted();
    const { terrain, count, warnings } = await building(top);
    [top, built.count] = [terrain, built.count + count];
    for (const warning of warnings) built.warnings.add(`${name}: ${warning}`);
  }
  const { basemap, files } = layers;
  const unbuilt = top;
  if (basemap) {
    const tiles = { ...basemap, fromZoom: BUILDINGS_ZOOM };
    const options = { defaultHeight: layers.basemapHeight };
    await add('The basemap', (ground) => reused(basemap, ground, options, () => withBuildings(ground, tiles, options)));
  }
  for (const { file, options } of files) {
    await add(file.name, (ground) => standOn(ground, file, options)).catch((error: unknown) =>
      failures.set(file, error),
    );
  }
  const laid = await layers.town?.({ bare, unbuilt, built: top }, failures, cancel);
  return {
    count: built.count + (laid?.count ?? 0),
    warnings: built.warnings,
    bare,
    built: top,
    before: laid?.before ?? { whole: top, unbuilt },
    after: laid?.after ?? { whole: top, unbuilt },
    hasBasemap: !!basemap,
    town: laid,
    failures,
    hidden: hiddenAmong(grounds),
  };
}

/** The surface on the map: the source, with whatever the person has laid over it. */
export const terrain = signal<Terrain | null>(null);
/** The 3D ground: the surface, but without buildings where they are drawn as solids or by the basemap. */
export const raisedTerrain = signal<Terrain | null>(null);

effect(() => {
  const { value, pending } = surface.value;
  if (pending && terrain.peek()) return;
  const shown = showing.value === 'before' ? value?.before : value?.after;
  const raised = value?.hasBasemap || drawsSolids.value ? shown?.unbuilt : shown?.whole;
  [terrain.value, raisedTerrain.value] = [shown?.whole ?? sourceTerrain.value, raised ?? sourceTerrain.value];
});
