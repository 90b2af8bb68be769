import type { Signal } from '@preact/signals';
import { PenLine, Trash2, Trees } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { Failure } from '../data/Failure';
import { reportingFailure } from '../data/open';
import { codeOf } from '../data/problems';
import { useScene } from '../map/scene';
import { reasonOf } from '../state/notices';
import { panel, tool } from '../state/store';
import { countText } from '../time/format';
import { loadTown } from '../town/lazy';
import { Field, IconButton, NumberField, Select, Switch } from '../ui/controls';
import { lens } from '../ui/lens';
import { buildingTiles, useBasemapBuildings } from './basemap-buildings';
import { showBounds } from './bounds';
import { basemapHeight, buildingFiles, type BuildingFile } from './buildings';
import { MAX_HEIGHT, planned, removePlanned } from './planned';
import { RASTER_KINDS, rasters, under, type Raster } from './rasters';
import { surface } from './surface';

export function SurfaceLayers() {
  const { value } = surface.value;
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
      {buildingFiles.value.map((buildings) => (
        <BuildingsLayer key={buildings} buildings={buildings} />
      ))}
      {planned.value.map((building) => (
        <Layer key={building} name={building.name.value} remove={() => removePlanned(building)}>
          <NumberField label="Height, m" value={building.height} min={0} max={MAX_HEIGHT} />
        </Layer>
      ))}
      {buildingTiles.value && <Switch label="The basemap’s buildings" value={useBasemapBuildings} />}
      {buildingTiles.value && useBasemapBuildings.value && (
        <MissingHeights label="Height of those without a mapped one, m" height={basemapHeight} min={1} />
      )}
      <p class="note" role="status">
        {value && value.count > 0 && `Your buildings: ${countText(value.count)}. `}
        {[...(value?.warnings ?? [])].map(reasonOf).join(' ')}
      </p>
      <button class="button" onClick={() => (tool.value = 'building')}>
        <PenLine size={16} /> Draw a planned building
      </button>
      <button class="button" onClick={() => (panel.value = 'town')}>
        <Trees size={16} /> Trees, models, proposal and study
      </button>
    </>
  );
}

/** What the field holds when guessing is switched off. */
const FIRST_HEIGHT = 10;

/** Buildings that state no height get a guess, or else the one `height` that the person gives. */
function MissingHeights({ label, height, min }: { label: string; height: Signal<number | null>; min: number }) {
  const guesses = lens(
    () => height.value === null,
    (isOn) => (height.value = isOn ? null : FIRST_HEIGHT),
  );
  return (
    <>
      <Switch label="Guess missing heights from the neighbours" value={guesses} />
      {!guesses.value && <NumberField label={label} value={height as Signal<number>} min={min} max={MAX_HEIGHT} />}
    </>
  );
}

function BuildingsLayer({ buildings }: { buildings: BuildingFile }) {
  const { file, defaultHeight, heightField } = buildings;
  const remove = () => (buildingFiles.value = buildingFiles.value.filter((other) => other !== buildings));
  return (
    <Layer name={file.name} remove={remove}>
      <MissingHeights label="Height where none is given, m" height={defaultHeight} min={0} />
      <Field label="Heights are in the field">
        <input
          placeholder="height"
          defaultValue={heightField.value}
          onChange={(event) => (heightField.value = event.currentTarget.value.trim())}
        />
      </Field>
      <Failure what="It casts no shade." error={surface.value.value?.failures.get(file)} />
    </Layer>
  );
}

function RasterLayer({ raster }: { raster: Raster }) {
  const { map } = useScene();
  const [file] = raster.files;
  const [failure, cover] = [surface.value.value?.failures.get(file), surface.value.value?.hidden.get(raster)];
  function setCrs(crs: string) {
    raster.crs.value = crs;
    raster.read?.terrain.then((opened) => showBounds(map, opened.info)).catch(() => {});
  }
  return (
    <Layer name={file.name} remove={() => (rasters.value = rasters.value.filter((other) => other !== raster))}>
      <Select label="It holds" value={raster.kind} options={RASTER_KINDS} />
      {raster.kind.value === 'heights' && (
        <button
          class="link"
          onClick={() => void reportingFailure(file, async () => (await loadTown()).takeAsTrees(map, raster))}
        >
          These are trees: let light through and beneath
        </button>
      )}
      <Switch label="Its heights are in feet" value={raster.feet} />
      {(codeOf(failure) === 'unit-unknown' || raster.metres.value) && !raster.feet.value && (
        <Switch label="Its heights are in metres" value={raster.metres} />
      )}
      {(failure !== undefined || raster.crs.value) && (
        <Field label="Its CRS">
          <input
            placeholder="EPSG:25830"
            defaultValue={raster.crs.value}
            onChange={(event) => setCrs(event.currentTarget.value)}
          />
        </Field>
      )}
      <Failure what="It is not used." error={failure} />
      {cover && <p class="problem">“{cover.files[0].name}” hides it wherever both have data.</p>}
    </Layer>
  );
}

export function Layer({ name, remove, children }: { name: string; remove: () => void; children: ComponentChildren }) {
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
