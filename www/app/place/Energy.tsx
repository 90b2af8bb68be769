import { signal } from '@preact/signals';
import { Download } from 'lucide-preact';
import { MONTHS } from '../time/format';
import { Key } from '../ui/chart';
import { NumberField } from '../ui/controls';
import { save } from '../ui/save';
import { placeYear, type Survey } from './survey';

const [WIDTH, HEIGHT, TOP, BOTTOM] = [340, 120, 14, 16];

const tilt = signal(30);
/** A panel faces the equator until it is turned. */
const azimuths = { north: signal(180), south: signal(0) };

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function Energy({ place, at }: Survey) {
  const azimuth = azimuths[at.lat < 0 ? 'south' : 'north'];
  const { open, shaded } = place.energy({ tilt: tilt.value, azimuth: azimuth.value, year: placeYear.value });
  const scale = (HEIGHT - TOP - BOTTOM) / Math.max(...open, ...shaded, 1);
  const rows = MONTHS.map((name, month) => [name, open[month]!.toFixed(1), shaded[month]!.toFixed(1)]);
  const csv = [
    'month,clear_sky_kwh_m2_flat_horizon,clear_sky_kwh_m2_with_skyline',
    ...rows.map((row) => row.join()),
    '',
  ].join('\n');
  const description = `Clear-sky kWh per square metre, with the skyline and without: ${rows.map(([name, without, within]) => `${name} ${within} of ${without}`).join(', ')}`;

  return (
    <>
      <p class="headline">
        <span>
          <b>{Math.round(sum(shaded)).toLocaleString('en')} kWh/m²</b> a year, clear-sky
        </span>
      </p>
      <svg class="chart" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={description}>
        {MONTHS.map((name, month) => (
          <g key={name} transform={`translate(${((month + 0.5) * WIDTH) / 12} ${HEIGHT - BOTTOM})`}>
            <path class="shaded" d={`M-10 0h20v${-open[month]! * scale}h-20Z`} />
            <path class="lit" d={`M-10 0h20v${-shaded[month]! * scale}h-20Z`} />
            <text y={-open[month]! * scale - 4}>{Math.round(shaded[month]!)}</text>
            <text y={BOTTOM - 3}>{name.slice(0, 3)}</text>
          </g>
        ))}
      </svg>
      <Key entries={{ lit: 'With the skyline', shaded: 'Lost to it' }} />
      <div class="row">
        <NumberField label="Tilt, degrees" value={tilt} min={0} max={90} />
        <NumberField label="Azimuth from north" value={azimuth} min={0} max={360} />
      </div>
      <p class="note">
        A flat horizon would give {Math.round(sum(open)).toLocaleString('en')} kWh/m². Both assume a sky without clouds,
        so real yields are lower.
      </p>
      <button class="button" onClick={() => save('shadecast-energy.csv', csv)}>
        <Download size={16} /> Energy, CSV
      </button>
    </>
  );
}
