import { PenLine, Trash2 } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useScene } from '../map/scene';
import { reasonOf } from '../state/notices';
import { tool } from '../state/store';
import { countText } from '../time/format';
import { Field, IconButton, NumberField, Problem, Select, Switch } from '../ui/controls';
import { buildingTiles, useBasemapBuildings } from './basemap-buildings';
import { planned } from './planned';
import { buildingFile, defaultHeight, rasters, showBounds, surface, under, type Raster } from './surface';

const KINDS = { ground: 'Bare ground', surface: 'Surface, with buildings and trees', heights: 'Heights above ground' };

export function SurfaceLayers() {
  const { value, problem } = surface.value;
  return (
    <>
      <h3>What casts shade</h3>
      {rasters.value.map((raster) => (
        <RasterLayer key={raster} raster={raster} />
      ))}
      {rasters.value.some(({ kind }) => kind.value === 'heights') && (
        <Select
          label="Under trees, show the light on"
          value={under}
          options={{ top: 'The treetops', ground: 'The ground' }}
        />
      )}
      {buildingFile.value && (
        <Layer name={buildingFile.value.name} remove={() => (buildingFile.value = null)}>
          <NumberField label="Height where none is given, m" value={defaultHeight} min={0} max={1000} />
        </Layer>
      )}
      {planned.value.map((building, index) => (
        <Layer
          key={building}
          name={`Planned building ${index + 1}`}
          remove={() => (planned.value = planned.value.toSpliced(index, 1))}
        >
          <NumberField label="Height, m" value={building.height} min={0} max={1000} />
        </Layer>
      ))}
      {buildingTiles.value && <Switch label="The basemap’s buildings" value={useBasemapBuildings} />}
      <Problem>{problem}</Problem>
      <p class="note" role="status">
        {value && value.count > 0 && `Your buildings: ${countText(value.count)}. `}
        {[...(value?.warnings ?? [])].map(reasonOf).join(' ')}
      </p>
      <button class="button" onClick={() => (tool.value = 'building')}>
        <PenLine size={16} /> Draw a planned building
      </button>
    </>
  );
}

function RasterLayer({ raster }: { raster: Raster }) {
  const { map } = useScene();
  const failure = surface.value.value?.failures.get(raster);
  function setCrs(crs: string) {
    raster.crs.value = crs;
    raster.read?.terrain.then((opened) => showBounds(map, opened.info)).catch(() => {});
  }
  return (
    <Layer name={raster.file.name} remove={() => (rasters.value = rasters.value.filter((other) => other !== raster))}>
      <Select label="It holds" value={raster.kind} options={KINDS} />
      <Switch label="Its heights are in feet" value={raster.feet} />
      {(failure !== undefined || raster.crs.value) && (
        <Field label="Its CRS">
          <input
            placeholder="EPSG:25830"
            defaultValue={raster.crs.value}
            onChange={(event) => setCrs(event.currentTarget.value)}
          />
        </Field>
      )}
      <Problem>{failure !== undefined && reasonOf(failure)}</Problem>
    </Layer>
  );
}

function Layer({ name, remove, children }: { name: string; remove: () => void; children: ComponentChildren }) {
  return (
    <div class="layer" role="group" aria-label={name}>
      <div>
        <b>{name}</b>
        <IconButton icon={Trash2} label="Remove" onClick={remove} />
      </div>
      {children}
    </div>
  );
}
