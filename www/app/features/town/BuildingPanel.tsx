import { useEffect } from 'preact/hooks';
import { useMap } from '../../kit/map/context';
import { reveal } from '../../kit/map/frame';
import { Field, NumberField } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';
import { Remove } from '../../kit/widgets/Remove';
import { LONGEST_NAME, MAX_HEIGHT, removePlanned } from '../../model/scene/planned';
import { panel } from '../../model/view/workspace';
import { edited } from './drawing';
import { town } from './lazy';

/** Asks for the height of the building that has just been drawn, with nothing else in the way. */
export function BuildingPanel() {
  const { map } = useMap();
  const building = edited.value;
  useEffect(() => {
    if (!building) return;
    const [lng, lat] = building.corners.reduce((lowest, corner) => (corner[1] < lowest[1] ? corner : lowest));
    reveal(map, { lng, lat });
  }, [map, building]);
  if (!building) return null;
  const { name, height } = building;
  return (
    <Panel title="How high is it?" name="Planned building">
      <div class="row">
        <NumberField label="Height, m" value={height} min={0} max={MAX_HEIGHT} />
        <Field label="Name">
          <input
            defaultValue={name.value}
            maxLength={LONGEST_NAME}
            onInput={({ currentTarget }) => (name.value = currentTarget.value.trim() || name.value)}
          />
        </Field>
      </div>
      {town.value && <town.value.PlannedFields building={building} />}
      <div class="row">
        <button class="button primary" onClick={() => (panel.value = null)}>
          Done
        </button>
        <Remove name={name.value} remove={() => removePlanned(building)}>
          Remove
        </Remove>
      </div>
    </Panel>
  );
}
