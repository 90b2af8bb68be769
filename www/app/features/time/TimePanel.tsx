import { Minus, Plus } from 'lucide-preact';
import { Temporal } from 'temporal-polyfill';
import { dateProblem, MINUTE, momentProblem, onDate, onDayOf, parseInstant, YEARS } from '../../kit/text/calendar';
import { clockText, dateText, zoneText } from '../../kit/text/format';
import { CheckedField, Field } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';
import { isoDate, seasonsOfYear, sunOfDay } from '../../model/question/clock';
import { chosenZone, seek, time, zone } from '../../model/question/time';
import { SHORTCUTS } from './keys';

const EVENTS = { dawn: 'Dawn', sunrise: 'Sunrise', sunset: 'Sunset', dusk: 'Dusk' };

export function TimePanel() {
  return (
    <Panel title="Date and time">
      <Inputs />
      <div class="row">
        <button class="button" aria-label="1 minute earlier" onClick={() => seek(time.value - MINUTE)}>
          <Minus size={16} /> 1 minute
        </button>
        <button class="button" aria-label="1 minute later" onClick={() => seek(time.value + MINUTE)}>
          <Plus size={16} /> 1 minute
        </button>
      </div>
      <ZoneField />
      <h3>Over a flat horizon</h3>
      <SunJumps />
      <h3>Equinoxes and solstices</h3>
      <div class="jumps">
        {seasonsOfYear.value.map((season) => (
          <button key={season.id} onClick={() => seek(onDayOf(time.value, zone.value, season.time))}>
            {season.name}{' '}
            <small>
              {dateText(season.time, zone.value, 'short').slice(0, -5)}, {clockText(season.time, zone.value)}
            </small>
          </button>
        ))}
      </div>
      <details class="keys">
        <summary>Keys</summary>
        <dl class="facts">
          {SHORTCUTS.map(({ keys, does }) => (
            <div key={does}>
              <dt>{does}</dt>
              <dd>
                {keys.map((key) => (
                  <kbd key={key}>{key === ' ' ? 'Space' : key}</kbd>
                ))}
              </dd>
            </div>
          ))}
        </dl>
      </details>
    </Panel>
  );
}

function Inputs() {
  const moment = (clock: string) => `${isoDate.value}T${clock}`;
  return (
    <div class="row">
      <CheckedField
        label="Date"
        type="date"
        min={`${YEARS.first}-01-01`}
        max={`${YEARS.last}-12-31`}
        read={() => isoDate.value}
        check={dateProblem}
        take={(text) => seek(onDate(time.value, zone.value, Temporal.PlainDate.from(text)))}
      />
      <CheckedField
        label="Time"
        type="time"
        read={() => clockText(time.value, zone.value)}
        check={(text) => (text ? momentProblem(moment(text), zone.value) : 'Give both the hour and the minute.')}
        take={(text) => seek(parseInstant(moment(text), zone.value))}
      />
    </div>
  );
}

function ZoneField() {
  const zones = new Set(['UTC', ...Intl.supportedValuesOf('timeZone'), zone.value]);
  return (
    <Field label="Time zone">
      <select
        value={chosenZone.value ?? ''}
        onChange={(event) => (chosenZone.value = event.currentTarget.value || null)}
      >
        <option value="">That of the place{!chosenZone.value && `: ${zoneText(zone.value)}`}</option>
        {[...zones].map((name) => (
          <option key={name} value={name}>
            {zoneText(name)}
          </option>
        ))}
      </select>
    </Field>
  );
}

function SunJumps() {
  return (
    <div class="jumps four">
      {(Object.keys(EVENTS) as (keyof typeof EVENTS)[]).map((event) => {
        const instant = sunOfDay.value[event]?.getTime();
        return (
          <button key={event} disabled={instant === undefined} onClick={() => seek(instant!)}>
            {EVENTS[event]} <small>{instant === undefined ? 'none' : clockText(instant, zone.value)}</small>
          </button>
        );
      })}
    </div>
  );
}
