import type { Signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useMap } from '../../kit/map/context';
import { showBounds } from '../../kit/map/frame';
import { lens } from '../../kit/state/lens';
import { countText } from '../../kit/text/format';
import { CLOUD } from '../../kit/text/names';
import { codeOf, reasonOf } from '../../kit/text/problems';
import { About } from '../../kit/widgets/About';
import { Field, NumberField, Select, Switch } from '../../kit/widgets/controls';
import { Failure } from '../../kit/widgets/Failure';
import { LayerCard } from '../../kit/widgets/LayerCard';
import { reportingFailure } from '../../kit/work/notices';
import { freshAnswer } from '../../kit/work/resource';
import {
  basemapHeight,
  buildingFiles,
  buildingTiles,
  useBasemapBuildings,
  type BuildingFile,
} from '../../model/scene/buildings';
import { MAX_HEIGHT, planned } from '../../model/scene/planned';
import {
  isCloud,
  RASTER_KINDS,
  rasterLayer,
  rasters,
  removeRaster,
  under,
  type Raster,
} from '../../model/scene/rasters';
import { surface } from '../../model/scene/surface';
import { removingTrees, useWorldCanopy } from '../../model/scene/trees';
import { aboutVectors, layerName } from '../../model/scene/vectors';
import { config } from '../../model/settings/config';

interface Props {
  /** Further cards, which are listed after the files. */
  drawn: ComponentChildren;
  /** Turns a raster of solid heights into a canopy. */
  takeAsTrees: (raster: Raster) => Promise<void>;
}

export function SurfaceLayers({ drawn, takeAsTrees }: Props) {
  const { reports, scene } = surface.value.value ?? {};
  const counts = buildingFiles.value.map(({ file }) => reports?.get(file)?.count ?? 0);
  const count = counts.reduce((sum, each) => sum + each, planned.value.length);
  const warnings = [
    ...rasters.value.flatMap(({ files: [file] }) => reports?.get(file)?.warnings ?? []),
    ...buildingFiles.value.flatMap(({ file }) => reports?.get(file)?.warnings.map((it) => `${file.name}: ${it}`) ?? []),
    ...(scene?.warnings ?? []).filter(({ code }) => code === 'counted-twice').map(({ message }) => message),
  ];
  return (
    <>
      <h3>What casts shade</h3>
      {rasters.value.map((raster) => (
        <RasterLayer key={raster} raster={raster} takeAsTrees={takeAsTrees} />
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
      {drawn}
      {buildingTiles.value && <Switch label="The basemap’s buildings" value={useBasemapBuildings} />}
      {buildingTiles.value && useBasemapBuildings.value && (
        <MissingHeights label="Height of those without a mapped one, m" height={basemapHeight} min={1} />
      )}
      {config.value.canopy && <Switch label="Trees worldwide, from satellite pictures" value={useWorldCanopy} />}
      {config.value.canopy && useWorldCanopy.value && (
        <p class="note">Meta and WRI’s heights are about 3 m off. They show once you zoom in to a town.</p>
      )}
      <p class="note" role="status">
        {scene && count > 0 && `Your buildings: ${countText(count)}. `}
        {[...new Set(warnings)].map(reasonOf).join(' ')}
      </p>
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
    <LayerCard name={layerName(file)} remove={remove}>
      <MissingHeights label="Height where none is given, m" height={defaultHeight} min={0} />
      <Field label="Heights are in the field">
        <input
          placeholder="height"
          defaultValue={heightField.value}
          onChange={(event) => (heightField.value = event.currentTarget.value.trim())}
        />
      </Field>
      <Failure what="It casts no shade." error={surface.value.value?.failures.get(file)} />
      <About {...aboutVectors(file)} report={surface.value.value?.reports.get(file)} />
    </LayerCard>
  );
}

function nameOf({ files }: Raster): string {
  const more = files.filter(({ name }) => CLOUD.test(name)).length - 1;
  return more > 0 ? `${files[0].name} and ${more} more` : files[0].name;
}

function RasterLayer({ raster, takeAsTrees }: { raster: Raster } & Pick<Props, 'takeAsTrees'>) {
  const { map } = useMap();
  const [file] = raster.files;
  const failure = surface.value.value?.failures.get(file);
  const report = surface.value.value?.reports.get(file);
  const cover = surface.value.value?.hidden.get(file);
  function setCrs(crs: string) {
    raster.crs.value = crs;
    void freshAnswer(surface).then((built) => showBounds(map, built?.reports.get(file) ?? {}));
  }
  return (
    <LayerCard name={nameOf(raster)} remove={() => removingTrees(() => removeRaster(raster))}>
      {!isCloud(raster) && <Select label="It holds" value={raster.kind} options={RASTER_KINDS} />}
      {raster.kind.value === 'heights' && (
        <button class="link" onClick={() => void reportingFailure(file, () => takeAsTrees(raster))}>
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
      {cover && <p class="problem">“{cover.name}” hides it wherever both have data.</p>}
      {report && <About files={raster.files} options={rasterLayer(raster)} report={report} />}
    </LayerCard>
  );
}
