import { lens } from '../../kit/state/lens';
import { Field, NumberField, Select, Switch } from '../../kit/widgets/controls';
import { LayerCard } from '../../kit/widgets/LayerCard';
import { LONGEST_NAME } from '../../model/scene/planned';
import {
  changeThing,
  isChange,
  isStudied,
  KINDS,
  removeThing,
  things,
  type Kind,
  type Thing,
  type ThingKind,
} from '../../model/scene/things';
import { removingTrees } from '../../model/scene/trees';
import { GardenSun } from './GardenSun';
import { moveTree } from './tools';

const LABELS: Record<string, string> = {
  height: 'Height, m',
  diameter: 'Crown’s width, m',
  east: 'East, m',
  north: 'North, m',
  facing: 'Facing, from north',
  tilt: 'Tilt, degrees',
  azimuth: 'Azimuth',
  kwp: 'kWp',
};

/** The numbers that a change starts with when the person switches it to another kind. */
const CHANGES = { remove: {}, lower: { height: 3 }, move: { east: 0, north: 10 } };

export function ThingLayers({ accepts }: { accepts: (thing: Thing) => boolean }) {
  return <>{things.value.map((thing, index) => accepts(thing) && <ThingLayer key={thing.geometry} index={index} />)}</>;
}

function ThingLayer({ index }: { index: number }) {
  const thing = things.value[index];
  if (!thing) return null;
  const { kind, name } = thing.properties;
  const property = <Value,>(key: string, otherwise?: Value) =>
    lens(
      () => (things.value[index]?.properties[key] ?? otherwise) as Value,
      (value) => changeThing(index, { [key]: value }),
    );
  const change = lens<ThingKind>(
    () => kind,
    (other) => changeThing(index, { kind: other, ...CHANGES[other as keyof typeof CHANGES] }),
  );
  const numbers = Object.entries((KINDS[kind] as Kind).numbers ?? {});
  const remove = () => (kind === 'tree' ? removingTrees(() => removeThing(thing)) : removeThing(thing));
  return (
    <LayerCard name={name} remove={remove}>
      {isChange(thing) && (
        <Select
          label="The proposal"
          value={change}
          options={{ remove: 'Removes it', lower: 'Lowers it', move: 'Moves it' }}
        />
      )}
      {isStudied(thing) && (
        <Field label="Name">
          <input
            defaultValue={name}
            maxLength={LONGEST_NAME}
            onInput={({ currentTarget }) => changeThing(index, { name: currentTarget.value.trim() || name })}
          />
        </Field>
      )}
      <div class="row">
        {numbers.map(
          ([key, [min, max]]) =>
            key in thing.properties && (
              <NumberField key={key} label={LABELS[key]!} value={property<number>(key)} min={min} max={max} />
            ),
        )}
      </div>
      {thing.geometry.type === 'Polygon' && kind === 'garden' && <GardenSun outline={thing.geometry} />}
      {kind === 'tree' && thing.geometry.type === 'Point' && (
        <button class="button" onClick={() => moveTree(thing)}>
          Move it
        </button>
      )}
      {kind === 'tree' && <Switch label="It stands already" value={property('existing', false)} />}
    </LayerCard>
  );
}
