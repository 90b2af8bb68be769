import { effect } from '@preact/signals';
import { Download } from 'lucide-preact';
import type { ComponentChildren, FunctionComponent } from 'preact';
import { useMemo } from 'preact/hooks';
import { placeWarnings, reportPlace, sunTimes, type Place, type Span } from 'shadecast';
import { clockText, dateText, hoursText, offsetText, positionText } from '../../kit/text/format';
import { Facts, NumberField, Segmented } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';
import { Remove } from '../../kit/widgets/Remove';
import { Trouble } from '../../kit/widgets/Trouble';
import { Assumed, Warnings } from '../../kit/widgets/Warnings';
import { resource } from '../../kit/work/resource';
import { shownBody } from '../../model/question/mode';
import { pin, pinHeight, setPin, placeView as view } from '../../model/question/pin';
import {
  comingYear,
  litBy,
  midnights,
  placeDate,
  placeDay,
  placeYear,
  placeZone,
  survey,
  type Survey,
} from '../../model/question/survey';
import { time } from '../../model/question/time';
import { troubleOf } from '../../model/scene/source';
import { Energy } from './Energy';
import { placeJson, savePlaceFile } from './export';
import { LightTools, MoonDay, MoonHeadline, OnSummit, PanoramaButton } from './PlaceLight';
import { Skyline } from './Skyline';
import type { AnswerProps, PlaceSlots } from './slots';
import { YearChart } from './YearChart';

const VIEWS = { day: Day, year: YearChart, energy: Energy, export: Exports };

const EQUINOX = [new Date('2026-03-20'), new Date('2026-03-21')] as const;

/** What is around a place, and so what its panel leads with. */
function settingOf(place?: Place): 'building' | 'street' | 'country' {
  if (place && (place.facing !== undefined || place.standsOn.kind !== 'ground')) return 'building';
  const isBuiltUp = place?.takers(...EQUINOX).some(({ kind, hours }) => kind !== 'terrain' && hours > 0.1);
  return isBuiltUp ? 'street' : 'country';
}

export function PlacePanel({ slots }: { slots: PlaceSlots }) {
  const { value, error, pending } = survey.value;
  const isMoon = shownBody.value === 'moon';
  const View: FunctionComponent<AnswerProps> = view.value === 'day' && isMoon ? MoonDay : VIEWS[view.value];
  const Headline = isMoon ? MoonHeadline : SunHeadline;
  const setting = useMemo(() => settingOf(value?.place), [value]);
  if (!pin.value) return null;
  const isDay = view.value === 'day';
  // Their keys keep these whole when the pin moves from a mountain to a wall, and they change places.
  const stance = slots.Stance && <slots.Stance key="stance" />;
  const actions = value && slots.Actions && <slots.Actions key="actions" {...value} />;
  const summit = value && isDay && <LightTools key="summit" />;
  const answer = (
    <div key="answer" class="stack" aria-busy={pending}>
      {value && <View {...value} slots={slots} />}
      {value && slots.Range && !isMoon && ['year', 'energy'].includes(view.value) && <slots.Range />}
      {value && slots.Facts && view.value !== 'export' && <slots.Facts {...value} />}
      {value && <Doubts place={value.place} />}
      <Assumed list={value?.place.assumptions} />
      {value && isDay && <OnSummit place={value.place} />}
      {pending && <p class="tracing">Tracing the skyline…</p>}
      {error !== undefined && <Trouble {...troubleOf(error)} />}
    </div>
  );
  const jobs = value && slots.Jobs && <slots.Jobs key="jobs" {...value} />;
  const orders = {
    building: [stance, actions, answer, jobs, summit],
    street: [actions, answer, jobs, stance, summit],
    country: [summit, answer, actions, jobs, stance],
  };
  return (
    <Panel title={pin.value.name ?? positionText(pin.value)} name="Place" isAnswer>
      <Segmented
        label="Answer"
        value={view}
        options={{ day: 'Day', year: 'Year', ...(!isMoon && { energy: 'Energy' }), export: 'Export' }}
      />
      {value && isDay && (
        <div class="stack" aria-busy={pending}>
          <Headline {...value} slots={slots} />
        </div>
      )}
      {isDay ? orders[setting] : [answer, actions, jobs, stance]}
      <div class="row">
        <NumberField
          label={`Height above ${value?.place.standsOn.kind === 'roof' ? 'the roof' : 'ground'}, m`}
          value={pinHeight}
          min={0}
          max={1000}
        />
        <Remove name="the pin" remove={() => setPin(null)}>
          Remove pin
        </Remove>
      </div>
    </Panel>
  );
}

// Moonlight has no energy worth telling.
effect(() => void (shownBody.value === 'moon' && view.value === 'energy' && (view.value = 'day')));

/** The warnings for a whole year. They take too long for the page's own thread. */
const yearDoubts = resource((signal) => {
  const place = view.value !== 'day' && survey.value.value?.place;
  return (
    place && placeWarnings(litBy(place, shownBody.value), midnights.value[0]!, midnights.value.at(-1)!, { signal })
  );
});

function Doubts({ place }: Pick<Survey, 'place'>) {
  const [from, to] = placeDay.value;
  const body = shownBody.value;
  const { value = [], problem } = yearDoubts.value;
  const zone = placeZone.value;
  const ofDay = useMemo(() => litBy(place, body).warnings(from, to, zone), [place, body, from, to, zone]);
  return <Warnings list={view.value === 'day' ? ofDay : problem ? [problem] : value} />;
}

function SunHeadline({ place, slots }: AnswerProps) {
  const [from, to] = placeDay.value;
  return (
    <>
      <p class="headline">
        <span>
          <b>{hoursText(place.hours(from, to))}</b> of sun on {dateText(+from, placeZone.value, 'short').slice(0, -5)}
        </span>{' '}
        <SunState place={place} />
      </p>
      {slots.Range && <slots.Range />}
    </>
  );
}

function Day({ place, at, slots }: AnswerProps) {
  const [from, to] = placeDay.value;
  const zone = placeZone.value;
  const intervals = place.intervals(from, to);
  const dappled = place.dappled(from, to);
  const { sunrise, sunset } = sunTimes(from, to, at);
  const clock = (instant: Date | null) => (!instant ? 'none' : instant >= to ? '24:00' : clockText(+instant, zone));
  const spanText = ({ start, end }: Span) => <p key={+start}>{`${clock(start)} – ${clock(end)}`}</p>;
  return (
    <>
      <div class="with-panorama">
        <Skyline place={place} at={at} Marks={slots.SkyMarks} />
        <PanoramaButton />
      </div>
      <Facts
        rows={[
          [
            `Direct sun, ${offsetText((+from + +to) / 2, zone)}`,
            intervals.length === 0 ? 'none' : intervals.map(spanText),
          ],
          ...(dappled.length > 0 ? [['Through trees', dappled.map(spanText)] as [string, ComponentChildren]] : []),
          ['Flat-horizon sunrise, sunset', `${clock(sunrise)}, ${clock(sunset)}`],
          ...(pin.value?.name ? [['Position', positionText(at)] as [string, string]] : []),
          ['Elevation', `${Math.round(place.elevation).toLocaleString('en')} m`],
        ]}
      />
    </>
  );
}

function SunState({ place }: Pick<Survey, 'place'>) {
  const lit = place.inSun(new Date(time.value));
  return <span class={lit ? 'badge lit' : 'badge'}>{lit ? 'In sun' : 'In shade'}</span>;
}

function Exports({ place }: Survey) {
  const day = placeDay.value;
  const year = midnights.value;
  const zone = placeZone.value;
  const body = shownBody.value;
  const name = pin.value?.name;
  const of = body === 'moon' ? 'moon-' : '';
  const report = (edges: Date[], format: 'csv' | 'ics') => (fresh: Survey) =>
    reportPlace(litBy(fresh.place, body), edges, format, { name, timeZone: zone });
  const files: [string, string, (fresh: Survey) => string | Promise<string>][] = [
    ['This day, JSON', `${of}${placeDate.value.toString()}.json`, (fresh) => placeJson(fresh, day, body, zone)],
    ['This year, CSV', `${of}${placeYear.value}.csv`, report(year, 'csv')],
    ['Calendar, ICS', `${of}from-${placeDate.value.toString()}.ics`, (fresh) => report(comingYear(), 'ics')(fresh)],
    ['Skyline, CSV', 'skyline.csv', ({ place }) => place.horizonFile('csv')],
    ['PVGIS horizon', 'pvgis.txt', ({ place }) => place.horizonFile('pvgis')],
    ['PVsyst horizon', 'pvsyst.hor', ({ place }) => place.horizonFile('pvsyst')],
    ['Forecast.Solar', 'forecast-solar.txt', ({ place }) => place.horizonFile('forecast-solar')],
    ['Open-Meteo', 'open-meteo.txt', ({ place }) => place.horizonFile('open-meteo')],
  ];
  return (
    <>
      <div class="files">
        {files.map(([label, ending, content]) => (
          <button key={label} class="button" onClick={() => void savePlaceFile(ending, content)}>
            <Download size={16} /> {label}
          </button>
        ))}
      </div>
      <p class="note">Computed from the elevation’s tiles of zoom level {place.zoom}, whatever the map shows.</p>
    </>
  );
}
