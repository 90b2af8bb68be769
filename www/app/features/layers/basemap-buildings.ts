import { mapBuildings } from 'shadecast';
import type { ShadedMap } from '../../kit/map/context';
import { isSaid, notify } from '../../kit/work/notices';
import { buildingTiles, useBasemapBuildings } from '../../model/scene/buildings';
import { hasSavedAreas } from '../../model/scene/source';

export function followBasemapBuildings({ map, shade }: ShadedMap): void {
  // A source that is given by its TileJSON names its tiles only once that has loaded.
  const update = () => {
    const found = mapBuildings(map);
    if (JSON.stringify(found) !== JSON.stringify(buildingTiles.peek())) buildingTiles.value = found;
  };
  map.on('style.load', update);
  map.on('sourcedata', ({ sourceDataType }) => sourceDataType === 'metadata' && update());

  // Ground whose buildings fail is unknown, and a failing basemap must not stop the shade.
  shade.on('error', ({ error }) => {
    if (!useBasemapBuildings.value || error.code !== 'buildings') return;
    if (hasSavedAreas.value && error.fault) {
      if (isSaid('tiles')) return;
      const action = { label: 'Do without them', run: () => (useBasemapBuildings.value = false) };
      const text = 'Some of the basemap’s buildings are neither saved nor to be had, so their ground is hatched.';
      return notify('buildings', text, { cause: error, action, standing: true });
    }
    useBasemapBuildings.value = false;
    const retry = { label: 'Try again', run: () => (useBasemapBuildings.value = true) };
    notify('buildings', 'The basemap’s buildings did not load, so they cast no shade.', {
      cause: error,
      action: retry,
    });
  });
}
