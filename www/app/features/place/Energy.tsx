import { computed } from '@preact/signals';
import { CloudSun, Download, Trash2 } from 'lucide-preact';
import { useContext } from 'preact/hooks';
import { hourlyEnergyCsv, placeEnergy, weatherEnergy, type WeatherEnergy } from 'shadecast';
import { MONTHS } from '../../kit/text/format';
import { Key } from '../../kit/widgets/chart';
import { Facts, IconButton, NumberField } from '../../kit/widgets/controls';
import { Failure } from '../../kit/widgets/Failure';
import { About } from '../../kit/widgets/About';
import { FileButton } from '../../kit/widgets/FileButton';
import { Removing } from '../../kit/widgets/Remove';
import { Warnings } from '../../kit/widgets/Warnings';
import { reportingFailure } from '../../kit/work/notices';
import { freshAnswer, resource } from '../../kit/work/resource';
import { placeView } from '../../model/question/pin';
import { placeYear, placeZone, survey, type Survey } from '../../model/question/survey';
import { openWeather, weather } from '../../model/scene/weather';
import { panel } from '../../model/view/workspace';
import { arrayAzimuth, arrayTilt as tilt } from './array';
import { savePlaceFile } from './export';
import type { AnswerProps } from './slots';

const [WIDTH, HEIGHT, TOP, BOTTOM] = [340, 120, 14, 16];

const array = computed(() => ({ tilt: tilt.value, azimuth: arrayAzimuth.value, year: placeYear.value }));

/** The year's energy in the person's weather. `real` is the weather that it was worked out for. */
const realYear = resource((signal) => {
  const real = weather.value?.weather;
  const place = survey.value.value?.place;
  if (!real || !place || panel.value !== 'place') return null;
  return weatherEnergy(place, real, array.value, { signal }).then((energy) => ({ ...energy, real }));
});

const clearYear = resource((signal) => {
  const place = !weather.value && panel.value === 'place' && placeView.value === 'energy' && survey.value.value?.place;
  return place && placeEnergy(place, array.value, { signal });
});

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const whole = (value: number) => Math.round(value).toLocaleString('en');

const ending = (what: string) =>
  `${what}-${array.value.year}-tilt${array.value.tilt}-azimuth${array.value.azimuth}.csv`;

function monthlyCsv(columns: Record<string, number[]>): string {
  const rows = MONTHS.map((name, month) => [name, ...Object.values(columns).map((each) => each[month]!.toFixed(1))]);
  return [['month', ...Object.keys(columns)], ...rows].map((row) => `${row.join()}\n`).join('');
}

export function Energy({ place, slots }: AnswerProps) {
  const { pending, error } = (weather.value ? realYear : clearYear).value;
  const { value } = realYear.value;
  const clear = clearYear.value.value;
  const real = value?.real === weather.value?.weather ? value : undefined;
  const year = real ?? clear;
  return (
    <div class="stack" aria-busy={pending}>
      {year && <Months {...year} sky={real ? 'in real weather' : 'clear-sky'} />}
      <div class="row question">
        <NumberField label="Tilt, degrees" value={tilt} min={0} max={90} />
        <NumberField label="Azimuth from north" value={arrayAzimuth} min={0} max={360} />
      </div>
      {slots.ArrayOffer && <slots.ArrayOffer place={place} tilt={tilt} azimuth={arrayAzimuth} />}
      {real && <RealYear {...real} />}
      {clear && <ClearYear open={clear.open} />}
      {pending && <p class="tracing">Adding up the year…</p>}
      <Failure what="The energy could not be found." error={error} />
      <WeatherFile />
    </div>
  );
}

function Months({ open, shaded, sky }: { open: number[]; shaded: number[]; sky: string }) {
  const scale = (HEIGHT - TOP - BOTTOM) / Math.max(...open, ...shaded, 1);
  const months = MONTHS.map((name, month) => `${name} ${shaded[month]!.toFixed(1)} of ${open[month]!.toFixed(1)}`);
  const description = `${sky === 'clear-sky' ? 'Clear-sky ' : ''}kWh per square metre, with the skyline and without: ${months.join(', ')}`;
  return (
    <>
      <p class="headline">
        <span>
          <b>{whole(sum(shaded))} kWh/m²</b> a year, {sky}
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
    </>
  );
}

function ClearYear({ open }: { open: number[] }) {
  const csv = async ({ place }: Survey) => {
    const { open, shaded } = await placeEnergy(place, array.value);
    return monthlyCsv({ clear_sky_kwh_m2_flat_horizon: open, clear_sky_kwh_m2_with_skyline: shaded });
  };
  return (
    <>
      <p class="note">
        A flat horizon would give {whole(sum(open))} kWh/m². Both assume a sky without clouds, so real yields are lower.
      </p>
      <button class="button" onClick={() => void savePlaceFile(ending('energy'), csv)}>
        <Download size={16} /> Energy, CSV
      </button>
    </>
  );
}

async function saveMonths(): Promise<void> {
  await freshAnswer(survey);
  const year = await freshAnswer(realYear);
  if (!year) return;
  const columns = { kwh_m2_flat_horizon: year.open, kwh_m2_with_skyline: year.shaded, kwh_per_kwp: year.kwhPerKwp };
  await savePlaceFile(ending('weather-energy'), () => monthlyCsv(columns));
}

async function saveHours(): Promise<void> {
  const fresh = await freshAnswer(survey);
  const real = weather.value;
  if (!fresh || !real) return;
  const name = ending('hourly-energy');
  const csv = await hourlyEnergyCsv(fresh.place, real.weather, array.value, placeZone.value);
  await savePlaceFile(name, () => csv);
}

function RealYear({ open, kwhPerKwp, shadingLoss, bestTilt, bestTiltEnergy, warnings }: WeatherEnergy) {
  const best = (
    <>
      {bestTilt}°, {whole(bestTiltEnergy)} kWh/m²{' '}
      {bestTilt !== tilt.value && (
        <button class="link" onClick={() => (tilt.value = bestTilt)}>
          Use
        </button>
      )}
    </>
  );
  return (
    <>
      <Facts
        rows={[
          ['Solar power', `${whole(sum(kwhPerKwp))} kWh per kWp`],
          ['Shading loss', `${(100 * shadingLoss).toFixed(1)}% of ${whole(sum(open))} kWh/m²`],
          ['Best tilt', best],
        ]}
      />
      <Warnings list={warnings} />
      <div class="row">
        <button class="button" onClick={() => void saveMonths()}>
          <Download size={16} /> Months, CSV
        </button>
        <button class="button" onClick={() => void saveHours()}>
          <Download size={16} /> Hours, CSV
        </button>
      </div>
    </>
  );
}

function WeatherFile() {
  const removing = useContext(Removing);
  if (weather.value) {
    return (
      <div class="layer" role="group" aria-label="Weather">
        <div>
          <b>{weather.value.file.name}</b>
          <IconButton
            icon={Trash2}
            label="Remove the weather"
            onClick={() => removing('the weather', () => (weather.value = null))}
          />
        </div>
        <About files={[weather.value.file]} isQuiet />
      </div>
    );
  }
  const open = ([file]: File[]) => file && reportingFailure(file, async () => void (await openWeather(file)));
  return (
    <FileButton take={open}>
      <CloudSun size={16} /> Use real weather: EPW or CSV
    </FileButton>
  );
}
