import { lens } from '../../kit/state/lens';
import { NumberField, Select, Switch } from '../../kit/widgets/controls';
import { MAX_HEIGHT, type More, type Planned } from '../../model/scene/planned';

/** The azimuth, below 180, at right angles to the longest wall. */
function acrossOf({ corners }: Planned): number {
  const shrink = Math.cos((corners[0]![1] * Math.PI) / 180);
  const walls = corners.map(([lng, lat], at) => {
    const [toLng, toLat] = corners[(at + 1) % corners.length]!;
    return [(toLng - lng) * shrink, toLat - lat] as const;
  });
  const longest = walls.reduce((a, b) => (Math.hypot(...b) > Math.hypot(...a) ? b : a));
  return Number((((Math.atan2(...longest) * 180) / Math.PI + 450) % 180).toFixed(2));
}

/** A drawn building's roof, the open space beneath it, and whether it is proposed. */
export function PlannedFields({ building }: { building: Planned }) {
  const { more, height } = building;
  const change = (changes: More) =>
    (more.value = Object.fromEntries(
      Object.entries({ ...more.value, ...changes }).filter(([, it]) => it !== undefined),
    ));
  const shape = lens(
    () => (!more.value.roof_rise ? 'flat' : more.value.ridge === undefined ? 'along' : 'across'),
    (chosen) =>
      change({
        roof_rise: chosen === 'flat' ? undefined : (more.value.roof_rise ?? Math.min(3, height.value / 2)),
        ridge: chosen === 'across' ? acrossOf(building) : undefined,
      }),
  );
  const rise = lens(
    () => more.value.roof_rise ?? 0,
    (roof_rise) => change({ roof_rise }),
  );
  const underside = lens(
    () => more.value.min_height ?? 0,
    (metres) => change({ min_height: metres || undefined }),
  );
  const existing = lens(
    () => !!more.value.existing,
    (on) => change({ existing: on || undefined }),
  );
  return (
    <>
      <div class="row">
        <Select
          label="Roof"
          value={shape}
          options={{ flat: 'Flat', along: 'Pitched, ridge along', across: 'Pitched, ridge across' }}
        />
        {shape.value !== 'flat' && (
          <NumberField label="Eaves below the ridge, m" value={rise} min={0.1} max={MAX_HEIGHT} />
        )}
      </div>
      <NumberField label="Open beneath, m" value={underside} min={0} max={Math.max(0, height.value - 0.1)} />
      <Switch label="It stands already" value={existing} />
    </>
  );
}
