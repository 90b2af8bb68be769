/** The person's own elevation: rasters that lie over the source, or heights that stand on it. */

import { batch, signal, type Signal } from '@preact/signals';
import { openElevation, type Terrain, type TerrainInfo } from 'shadecast';

export const RASTER_KINDS = {
  ground: 'Bare ground',
  surface: 'Surface, with buildings and trees',
  heights: 'Heights above ground',
};

export interface Raster {
  /** The raster, and then any files that say where it lies. */
  files: [File, ...File[]];
  kind: Signal<keyof typeof RASTER_KINDS>;
  /** For a file that names none. */
  crs: Signal<string>;
  feet: Signal<boolean>;
  /** For a file in feet that does not say that its heights are not. */
  metres: Signal<boolean>;
  /** The last reading of the file, which is kept however often the layers around it change. */
  read?: { options: string; terrain: Promise<Terrain> };
}

export const rasters = signal<Raster[]>([]);
/** Where the light is shown under a raster of heights. */
export const under = signal<'top' | 'ground'>('top');

/** `under` has no control without a raster of heights, so it ends with the last such raster. */
export function removeRaster(raster: Raster): void {
  batch(() => {
    rasters.value = rasters.value.filter((other) => other !== raster);
    if (!rasters.value.some(({ kind }) => kind.value === 'heights')) under.value = 'top';
  });
}

/** What surveys call models of heights above the ground. */
const NAMES_OF_HEIGHTS = /(^|[^a-z])(ndsm|ndom|bdsm|cdsm|chm|canopy)([^a-z]|$)/i;

/** A raster counts as hidden when another covers this share of it. */
const HIDDEN_SHARE = 0.5;

export function rasterOf(files: Raster['files']): Raster {
  const kind = signal<Raster['kind']['value']>(NAMES_OF_HEIGHTS.test(files[0].name) ? 'heights' : 'ground');
  return { files, kind, crs: signal(''), feet: signal(false), metres: signal(false) };
}

export function readRaster(raster: Raster, cancel?: AbortSignal): Promise<Terrain> {
  const options = {
    crs: raster.crs.value.trim() || undefined,
    zUnit: raster.feet.value ? ('feet' as const) : raster.metres.value ? ('metres' as const) : undefined,
    surface: raster.kind.value === 'surface',
  };
  if (raster.read?.options !== JSON.stringify(options)) {
    const terrain = openElevation(raster.files, { ...options, signal: cancel });
    raster.read = { options: JSON.stringify(options), terrain };
  }
  return raster.read.terrain;
}

/** Each raster that a later one of the list mostly covers, with that one. */
export function hiddenAmong(layers: { raster: Raster; terrain: Terrain }[]): Map<Raster, Raster> {
  const hidden = new Map<Raster, Raster>();
  layers.forEach((lower, index) => {
    const covers = ({ terrain }: typeof lower) => shareCovered(lower.terrain.info, terrain.info) >= HIDDEN_SHARE;
    const upper = layers.slice(index + 1).findLast(covers);
    if (upper) hidden.set(lower.raster, upper.raster);
  });
  return hidden;
}

const WORLD = [-180, -90, 180, 90] as const;

function shareCovered(
  { bounds: lower = [...WORLD] }: TerrainInfo,
  { bounds: upper = [...WORLD] }: TerrainInfo,
): number {
  const along = (from: 0 | 1, to: 2 | 3) =>
    Math.max(Math.min(lower[to], upper[to]) - Math.max(lower[from], upper[from]), 0) / (lower[to] - lower[from]);
  return along(0, 2) * along(1, 3);
}
