/** The person's own elevation: rasters that lie over the source, or heights that stand on it. */

import { batch, signal, type Signal } from '@preact/signals';
import type { SceneLayer } from 'shadecast';
import { CLOUD } from '../../kit/text/names';

export const RASTER_KINDS = {
  ground: 'Bare ground',
  surface: 'Surface, with buildings and trees',
  heights: 'Heights above ground',
};

export interface Raster {
  /** The raster or the files of a point cloud, and then any files that say where it lies. */
  files: [File, ...File[]];
  kind: Signal<keyof typeof RASTER_KINDS>;
  /** For a file that names none. */
  crs: Signal<string>;
  feet: Signal<boolean>;
  /** For a file in feet that does not say that its heights are not. */
  metres: Signal<boolean>;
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

/** Whether it is a point cloud, which has its own ground, roofs and trees. */
export const isCloud = ({ files }: Pick<Raster, 'files'>) => CLOUD.test(files[0].name);

export function rasterOf(files: Raster['files']): Raster {
  const kind = signal<Raster['kind']['value']>(
    NAMES_OF_HEIGHTS.test(files[0].name) && !isCloud({ files }) ? 'heights' : 'ground',
  );
  return { files, kind, crs: signal(''), feet: signal(false), metres: signal(false) };
}

export const rasterLayer = ({ files, kind, crs, feet, metres }: Raster): Extract<SceneLayer, { zUnit?: unknown }> => ({
  kind: kind.value === 'heights' ? 'heights' : 'overlay',
  source: files,
  crs: crs.value.trim() || undefined,
  zUnit: feet.value ? 'feet' : metres.value ? 'metres' : undefined,
  surface: kind.value === 'surface',
});
