import { Box, Eraser, FolderOpen, Hammer, PenLine, Shrub, TreeDeciduous, type LucideIcon } from 'lucide-preact';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { useRef } from 'preact/hooks';
import { Failure } from '../data/Failure';
import { SIDECAR } from '../data/kind';
import { openFiles, reportingFailure } from '../data/open';
import { useScene } from '../map/scene';
import { flatTown, tool } from '../state/store';
import { MAX_HEIGHT, planned, removePlanned } from '../surface/planned';
import { surface } from '../surface/surface';
import { Layer } from '../surface/SurfaceLayers';
import { CheckedField, NumberField, Switch } from '../ui/controls';
import { lens } from '../ui/lens';
import { Panel } from '../ui/Panel';
import { Warnings } from '../ui/Warnings';
import { addTrees, foliage, models, treeFiles } from './files';
import { ModelLayer } from './ModelLayer';
import { PlannedFields } from './PlannedFields';
import { StudySection } from './StudySection';
import { ThingLayers } from './ThingLayers';
import { isStudied, things } from './things';
import { changeOne, clearArea, drawGarden, plantTrees } from './tools';

const solid = lens(
  () => !flatTown.value,
  (on) => (flatTown.value = !on),
);

export function TownPanel() {
  const hasTrees = treeFiles.value.length > 0 || things.value.some(({ properties }) => properties.kind === 'tree');
  return (
    <Panel title="Trees, proposal and study">
      <div class="files">
        <button class="button" onClick={() => (tool.value = 'building')}>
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
        <Open
          icon={FolderOpen}
          label="Open trees"
          title="GeoJSON points, or a raster of canopy heights"
          take={openTrees}
        />
        <Open icon={Box} label="Open a model" title="CityJSON, glTF, GLB or OBJ" take={openFiles} />
        <button class="button" onClick={drawGarden}>
          <Shrub size={16} /> Draw a garden
        </button>
      </div>
      {models.value.map((model) => (
        <ModelLayer key={model} model={model} />
      ))}
      {planned.value.map((building) => (
        <Layer key={building} name={building.name.value} remove={() => removePlanned(building)}>
          <NumberField label="Height, m" value={building.height} min={0} max={MAX_HEIGHT} />
          <PlannedFields building={building} />
        </Layer>
      ))}
      <ThingLayers accepts={(thing) => !isStudied(thing)} />
      {treeFiles.value.map((files) => (
        <Layer
          key={files}
          name={files[0].name}
          remove={() => (treeFiles.value = treeFiles.value.filter((other) => other !== files))}
        >
          <Warnings list={surface.value.value?.town?.notes.get(files[0]) ?? []} />
          <Failure what="It casts no shade." error={surface.value.value?.failures.get(files[0])} />
        </Layer>
      ))}
      <Warnings list={surface.value.value?.town?.warnings ?? []} />
      {hasTrees && <Foliage />}
      <Switch label="Draw buildings and trees in 3D" value={solid} />
      <StudySection />
    </Panel>
  );
}

async function openTrees(map: MapLibreMap, files: File[]): Promise<void> {
  const [file, ...sidecars] = files.sort((a, b) => +SIDECAR.test(a.name) - +SIDECAR.test(b.name));
  if (file) await reportingFailure(file, () => addTrees(map, [file, ...sidecars]));
}

function Open({
  icon: Icon,
  label,
  title,
  take,
}: {
  icon: LucideIcon;
  label: string;
  title: string;
  take: typeof openTrees;
}) {
  const { map } = useScene();
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button class="button" title={title} onClick={() => input.current!.click()}>
        <Icon size={16} /> {label}
      </button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => (void take(map, [...currentTarget.files!]), (currentTarget.value = ''))}
      />
    </>
  );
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
  const { lat } = useScene().map.getCenter();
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
