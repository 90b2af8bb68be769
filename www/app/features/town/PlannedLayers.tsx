import { PenLine, Trees } from 'lucide-preact';
import type { FunctionComponent } from 'preact';
import { NumberField } from '../../kit/widgets/controls';
import { LayerCard } from '../../kit/widgets/LayerCard';
import { MAX_HEIGHT, planned, removePlanned, type Planned } from '../../model/scene/planned';
import { panel } from '../../model/view/workspace';
import { drawBuilding } from './drawing';

/** A card for each drawn building. `Fields` are shown under its height. */
export function PlannedLayers({ Fields }: { Fields?: FunctionComponent<{ building: Planned }> }) {
  return (
    <>
      {planned.value.map((building) => (
        <LayerCard key={building} name={building.name.value} remove={() => removePlanned(building)}>
          <NumberField label="Height, m" value={building.height} min={0} max={MAX_HEIGHT} />
          {Fields && <Fields building={building} />}
        </LayerCard>
      ))}
    </>
  );
}

/** The ways into the town from the panel of data. */
export function TownButtons() {
  return (
    <>
      <button class="button" onClick={drawBuilding}>
        <PenLine size={16} /> Draw a planned building
      </button>
      <button class="button" onClick={() => (panel.value = 'town')}>
        <Trees size={16} /> Trees, models, proposal and study
      </button>
    </>
  );
}
