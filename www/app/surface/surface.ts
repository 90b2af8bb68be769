/** The elevation source with all that the person adds to it, as one terrain which every answer shares. */

import { effect } from '@preact/signals';
import {
  overlay,
  withBuildings,
  withHeights,
  type BuildingsOptions,
  type BuildingTiles,
  type BuiltUp,
  type Terrain,
} from 'shadecast';
import { failed } from '../data/problems';
import { notify, withdraw } from '../state/notices';
import { resource } from '../state/resource';
import { panel, raisedTerrain, showing, sourceTerrain, terrain } from '../state/store';
import { loadTown, town } from '../town/lazy';
import type { TownLayers } from '../town/stack';
import { buildingTiles, useBasemapBuildings } from './basemap-buildings';
import { basemapHeight, buildingFiles, optionsOf, standOn } from './buildings';
import { planned } from './planned';
import { hiddenAmong, rasters, readRaster, under, type Raster } from './rasters';
import { reused } from './reuse';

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
  // Loading it asks this question again.
  if (!town.value && planned.value.length > 0) return loadTown().then(() => new Promise<never>(() => {}));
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
    town: town.value?.townLayers(),
  };
  const isEmpty = !layers.basemap && !layers.town && layers.rasters.length + layers.files.length === 0;
  return sourceTerrain.value && !isEmpty && stack(sourceTerrain.value, layers, cancel);
});

/** What another file of buildings will stand on. */
export const groundForBuildings = (): Terrain => surface.peek().value?.built ?? sourceTerrain.peek()!;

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

effect(() => {
  const { value, pending } = surface.value;
  if (pending && terrain.peek()) return;
  const shown = showing.value === 'before' ? value?.before : value?.after;
  const raised = value?.hasBasemap || town.value?.drawsSolids.value ? shown?.unbuilt : shown?.whole;
  [terrain.value, raisedTerrain.value] = [shown?.whole ?? sourceTerrain.value, raised ?? sourceTerrain.value];
});

/** What casts no shade although it is listed must be said whichever panel is open. */
effect(() => {
  const { value, pending, error } = surface.value;
  if (pending) return;
  const [hidden, unread] = [value?.hidden.keys().next().value, value?.failures.keys().next().value];
  const listed = unread && value?.town?.files.includes(unread) ? 'town' : 'data';
  const action = { label: 'Show the files', run: () => (panel.value = listed) };
  if (error !== undefined) {
    const { text, cause } = failed('Your own elevation and buildings cast no shade.', error);
    notify('surface', text, { cause, standing: true });
  } else if (unread && panel.peek() !== listed) {
    notify('surface', `“${unread.name}” could not be read, so it casts no shade.`, { action, standing: true });
  } else if (hidden) {
    const [lower, upper] = [hidden, value!.hidden.get(hidden)!].map(({ files }) => files[0].name);
    notify(
      'surface',
      `“${upper}” hides “${lower}”. If one holds heights of buildings or trees, say so under “It holds”.`,
      { action, standing: true },
    );
  } else withdraw('surface');
});
