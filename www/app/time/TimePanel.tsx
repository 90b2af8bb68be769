import { Minus, Plus } from 'lucide-preact';
import { chosenZone, time, zone } from '../state/store';
import { Field } from '../ui/controls';
import { Panel } from '../ui/Panel';
import { MINUTE, onDayOf, parseInstant, YEARS } from './calendar';
import { isoDate, seasonsOfYear, sunOfDay } from './clock';
import { clockText, dateText, zoneText } from './format';
import { SHORTCUTS } from './keys';
import { seek } from './playback';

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
  const clock = clockText(time.value, zone.value);
  // A year passes through 2, 20 and 202 while it is typed; the input calls those out of range.
  const enter = (input: HTMLInputElement, text: string) => {
    if (input.validity.valid) seek(parseInstant(text, zone.value));
  };
  return (
    <div class="row">
      <Field label="Date">
        <input
          type="date"
          required
          min={`${YEARS.first}-01-02`}
          max={`${YEARS.last}-12-30`}
          value={isoDate.value}
          onChange={({ currentTarget }) => enter(currentTarget, `${currentTarget.value}T${clock}`)}
        />
      </Field>
      <Field label="Time">
        <input
          type="time"
          required
          value={clock}
          onChange={({ currentTarget }) => enter(currentTarget, `${isoDate.value}T${currentTarget.value}`)}
        />
      </Field>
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
