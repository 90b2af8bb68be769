/** The way to the town's code: 3D buildings, trees, models, proposals and studies. It loads when it is first wanted. */

import { computed, effect, signal, untracked } from '@preact/signals';
import type { ShadedMap } from '../../kit/map/context';
import { notify } from '../../kit/work/notices';
import { onDemand } from '../../kit/work/on-demand';
import { buildingFiles, buildingTiles, useBasemapBuildings } from '../../model/scene/buildings';
import { models } from '../../model/scene/models';
import { planned } from '../../model/scene/planned';
import { things } from '../../model/scene/things';
import { treeFiles } from '../../model/scene/trees';
import { basemap } from '../../model/view/basemap';
import { isNear, isTilted } from '../../model/view/view';
import { panel } from '../../model/view/workspace';
import { followPlanned } from './drawing';
import type * as Town from './index';

export const town = signal<typeof Town | undefined>(undefined);

export const loadTown = async () => (town.value = await onDemand(import('./index'), 'buildings and trees'));

export const hasMapBuildings = computed(() => useBasemapBuildings.value && !!buildingTiles.value && !!basemap.value);

export function followTown(shaded: ShadedMap): void {
  followPlanned(shaded.map);
  const isWanted = computed(
    () =>
      ['place', 'town', 'building'].includes(panel.value!) ||
      [buildingFiles, planned, things, treeFiles, models].some((list) => list.value.length > 0) ||
      (hasMapBuildings.value && isNear.value && isTilted.value),
  );
  const failed = (cause: unknown) =>
    notify('town', 'The tools for buildings did not load. Check the connection, and reload the page.', { cause });
  effect(() => {
    const loaded = town.value;
    if (loaded) untracked(() => loaded.addTownLayers(shaded));
    else if (isWanted.value) loadTown().catch(failed);
  });
}
