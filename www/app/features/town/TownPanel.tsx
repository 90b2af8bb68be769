import { Box, Eraser, FolderOpen, Hammer, PenLine, Shrub, TreeDeciduous } from 'lucide-preact';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { useMap } from '../../kit/map/context';
import { lens } from '../../kit/state/lens';
import { SIDECAR, VECTORS } from '../../kit/text/names';
import { About } from '../../kit/widgets/About';
import { CheckedField, NumberField, Switch } from '../../kit/widgets/controls';
import { Failure } from '../../kit/widgets/Failure';
import { FileButton } from '../../kit/widgets/FileButton';
import { LayerCard } from '../../kit/widgets/LayerCard';
import { Panel } from '../../kit/widgets/Panel';
import { Warnings } from '../../kit/widgets/Warnings';
import { reportingFailure } from '../../kit/work/notices';
import { models } from '../../model/scene/models';
import { surface } from '../../model/scene/surface';
import { isStudied } from '../../model/scene/things';
import { foliage, hasTrees, removingTrees, treeFiles } from '../../model/scene/trees';
import { aboutVectors, layerName } from '../../model/scene/vectors';
import { drawBuilding } from './drawing';
import { ModelLayer } from './ModelLayer';
import { addTrees } from './open';
import { PlannedFields } from './PlannedFields';
import { PlannedLayers } from './PlannedLayers';
import { flatTown } from './stored';
import { StudySection } from './StudySection';
import { ThingLayers } from './ThingLayers';
import { changeOne, clearArea, drawGarden, plantTrees } from './tools';

const solid = lens(
  () => !flatTown.value,
  (on) => (flatTown.value = !on),
);

export function TownPanel({ openFiles }: { openFiles: (files: File[], use?: 'trees') => unknown }) {
  const { map } = useMap();
  return (
    <Panel title="Trees, proposal and study">
      <div class="files">
        <button class="button" onClick={drawBuilding}>
          <PenLine size={16} /> Draw a building
        </button>
        <button class="button" onClick={plantTrees}>
          <TreeDeciduous size={16} /> Plant trees
        </button>
        <button class="button" onClick={changeOne}>
          <Hammer size={16} /> Change one
        </button>
        <button class="button" onClick={clearArea}>
          <Eraser size={16} /> Clear an area
        </button>
        <FileButton
          multiple
          title="Points in a GIS file, or a raster of canopy heights"
          take={(files) =>
            files.some(({ name }) => VECTORS.test(name)) ? openFiles(files, 'trees') : openTrees(map, files)
          }
        >
          <FolderOpen size={16} /> Open trees
        </FileButton>
        <FileButton multiple title="IFC, CityJSON, glTF, GLB or OBJ" take={openFiles}>
          <Box size={16} /> Open a model
        </FileButton>
        <button class="button" onClick={drawGarden}>
          <Shrub size={16} /> Draw a garden
        </button>
      </div>
      {models.value.map((model) => (
        <ModelLayer key={model} model={model} />
      ))}
      <PlannedLayers Fields={PlannedFields} />
      <ThingLayers accepts={(thing) => !isStudied(thing)} />
      {treeFiles.value.map((files) => (
        <LayerCard
          key={files}
          name={layerName(files[0])}
          remove={() => removingTrees(() => (treeFiles.value = treeFiles.value.filter((other) => other !== files)))}
        >
          <Warnings list={surface.value.value?.reports.get(files[0])?.warnings ?? []} />
          <Failure what="It casts no shade." error={surface.value.value?.failures.get(files[0])} />
          <About {...aboutVectors(...files)} report={surface.value.value?.reports.get(files[0])} />
        </LayerCard>
      ))}
      <Warnings
        list={(surface.value.value?.scene.warnings ?? [])
          .filter(({ code }) => code === 'drawn')
          .map(({ message }) => message)}
      />
      {hasTrees.value && <Foliage />}
      <Switch label="Draw buildings and trees in 3D" value={solid} />
      <StudySection />
    </Panel>
  );
}

async function openTrees(map: MapLibreMap, files: File[]): Promise<void> {
  const [file, ...sidecars] = files.sort((a, b) => +SIDECAR.test(a.name) - +SIDECAR.test(b.name));
  if (file) await reportingFailure(file, () => addTrees(map, [file, ...sidecars]));
}

const percent = (read: () => number, write: (share: number) => void) =>
  lens(
    () => Number((100 * read()).toFixed(4)),
    (value) => write(value / 100),
  );

const trunk = percent(
  () => foliage.trunk.value,
  (share) => (foliage.trunk.value = share),
);

const passing = (season: 0 | 1) =>
  percent(
    () => foliage.transmission.value[season],
    (share) => (foliage.transmission.value = foliage.transmission.value.with(season, share) as [number, number]),
  );

/** Between the tropics, trees keep their leaves. */
const TROPIC = 23.44;

function Foliage() {
  const { lat } = useMap().map.getCenter();
  const usual = Math.abs(lat) < TROPIC ? ['01-01', '12-31'] : lat < 0 ? ['11-01', '04-30'] : ['05-01', '10-31'];
  const leaves = () => foliage.leaves.value ?? usual;
  // The year is only what a date field needs.
  const day = (label: string, end: 0 | 1) => (
    <CheckedField
      type="date"
      label={label}
      read={() => `2024-${leaves()[end]}`}
      check={(text) => (text ? undefined : 'Enter a day.')}
      take={(text) => (foliage.leaves.value = leaves().with(end, text.slice(-5)) as [string, string])}
    />
  );
  return (
    <details>
      <summary>Crowns and leaves</summary>
      <div class="stack">
        <NumberField label="Bare trunk, % of the height" value={trunk} min={0} max={95} />
        <div class="row">
          <NumberField label="Light in leaf, %" value={passing(0)} min={0} max={100} />
          <NumberField label="Light when bare, %" value={passing(1)} min={0} max={100} />
        </div>
        <div class="row">
          {day('Leaves from, any year', 0)}
          {day('Until', 1)}
        </div>
      </div>
    </details>
  );
}
