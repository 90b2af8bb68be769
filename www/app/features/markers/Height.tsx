import type { PointTable } from 'shadecast';
import { countText } from '../../kit/text/format';
import { NumberField, Problem, Select } from '../../kit/widgets/controls';
import { footing } from './answer';
import { altitudeColumn, markerHeight, MAX_HEIGHT } from './state';

const ALTITUDE = /^(ele|elev|elevation|alt|altitude|altitud|z|höhe|hoehe|seehöhe|quota)([^a-z]|$)/i;

/** Offers a column that is named like an altitude and begins with numbers, until an altitude column is chosen. */
export function AltitudeOffer({ table }: { table: PointTable }) {
  const hasNumbers = (index: number) =>
    Array.from({ length: Math.min(table.length, 20) }, (_, row) => table.row(row)[index] ?? '').some((cell) =>
      /^-?\d/.test(cell),
    );
  const column = !altitudeColumn.value && table.columns.find((name, index) => ALTITUDE.test(name) && hasNumbers(index));
  if (!column) return null;
  return (
    <p class="note">
      Elevation data rounds summits off, which can put them in shade.{' '}
      <button class="link" onClick={() => (altitudeColumn.value = column)}>
        Use “{column}” as their altitude
      </button>
    </p>
  );
}

export function Height({ columns }: { columns: Record<string, string> }) {
  const { value, pending } = footing.value;
  const lift = pending ? undefined : value?.lift;
  const label = altitudeColumn.value ? 'Height above that, m' : 'Height above ground, m';
  return (
    <>
      <div class="row">
        <Select label="Altitude, m above sea" value={altitudeColumn} options={{ ...columns, '': 'The ground’s' }} />
        <NumberField label={label} value={markerHeight} min={0} max={MAX_HEIGHT} />
      </div>
      {lift && (
        <p class="note">
          Raised to their altitude: {countText(lift.raised)}. Those with none, or with one below the ground, stand on
          the ground.
        </p>
      )}
      <Problem>
        {!!lift?.tooHigh &&
          `More than ${countText(MAX_HEIGHT)} m above the ground, and held at that height: ${countText(lift.tooHigh)}. Is the column in metres?`}
      </Problem>
    </>
  );
}
