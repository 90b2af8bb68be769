/** The state of the layers as the library's spec of a scene. */

import { computed } from '@preact/signals';
import type { SceneLayer, SceneSpec } from 'shadecast';
import { basemapLayer, buildingFiles, buildingsLayer } from './buildings';
import { modelLayer, models } from './models';
import { plannedFeatures } from './planned';
import { isCloud, rasterLayer, rasters, under } from './rasters';
import { shadingThings } from './things';
import { foliageSpec, treeFiles, treesLayer } from './trees';
import { worldCanopyLayer } from './world-canopy';

/** The file that stands for a layer in the app's lists, if it has one. */
export const fileOf = ({ source }: SceneLayer): File | undefined =>
  Array.isArray(source) ? (source[0] as File) : undefined;

/** All but the elevation source, with some `drawn` things. It reads the signals at once. */
export function specWith(drawn: GeoJSON.Feature[]): SceneSpec & { layers: SceneLayer[] } {
  const layers = [
    ...rasters.value.map(rasterLayer),
    ...basemapLayer(),
    ...buildingFiles.value.map(buildingsLayer),
    ...treeFiles.value.map(treesLayer),
    ...worldCanopyLayer(),
    ...models.value.map(modelLayer),
  ];
  if (drawn.length > 0) layers.push({ kind: 'drawn', source: { type: 'FeatureCollection', features: drawn } });
  return { layers, under: under.value, foliage: foliageSpec() };
}

/** Whether the scene takes buildings from the basemap's tiles. */
export const readsBasemap = computed(() => basemapLayer().length > 0);

/** Whether the scene has buildings or trees with a ground beneath them, unlike those of a surface model. */
export const hasThings = computed(
  () =>
    plannedFeatures.value.length > 0 ||
    shadingThings.value !== '[]' ||
    rasters.value.some(isCloud) ||
    specWith([]).layers.some(({ kind }) => kind !== 'overlay' && kind !== 'heights'),
);
