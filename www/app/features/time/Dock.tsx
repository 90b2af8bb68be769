import { ChevronDown, Moon, Pause, Play } from 'lucide-preact';
import type { FunctionComponent } from 'preact';
import { clockText, COMPASS, dateText, offsetText } from '../../kit/text/format';
import { IconButton } from '../../kit/widgets/controls';
import { shining } from '../../model/question/clock';
import { body, mode } from '../../model/question/mode';
import { playing, seek, time, zone } from '../../model/question/time';
import { panel, recording, togglePanel } from '../../model/view/workspace';
import { speed, SPEEDS } from './playback';
import { DayRuler, YearRuler } from './rulers';

interface Props {
  /** Chooses between the shade and the measures. */
  ModeChoice: FunctionComponent;
  /** Stands in for the day's ruler while a measure is shown. */
  MeasureBar: FunctionComponent;
}

/** The controls that are always at hand. */
export function Dock({ ModeChoice, MeasureBar }: Props) {
  const shade = mode.value === 'shade';
  return (
    <section class="dock card" aria-label="Time" inert={recording.value}>
      <div class="dock-head">
        {(shade || playing.value) && (
          <IconButton
            class="play"
            icon={playing.value ? Pause : Play}
            label={playing.value ? 'Pause' : 'Play'}
            onClick={() => (playing.value = !playing.value)}
          />
        )}
        <Clock />
        <ModeChoice />
        <div class="dock-extras">
          {shade && <SunReadout />}
          {shade && (
            <button
              class="chip"
              aria-label="Moon"
              title="Show the moon's light"
              aria-pressed={body.value === 'moon'}
              onClick={() => (body.value = body.value === 'sun' ? 'moon' : 'sun')}
            >
              <Moon size={16} />
            </button>
          )}
          {shade && (
            <select
              class="chip"
              aria-label="Speed of play"
              value={speed.value}
              onChange={(event) => (speed.value = event.currentTarget.selectedIndex)}
            >
              {SPEEDS.map(({ label }, index) => (
                <option key={label} value={index}>
                  {label}
                </option>
              ))}
            </select>
          )}
          {shade && (
            <button class="chip" onClick={() => seek(Date.now())}>
              Now
            </button>
          )}
        </div>
      </div>
      {shade ? <DayRuler /> : <MeasureBar />}
      {mode.value !== 'sky' && <YearRuler />}
    </section>
  );
}

function Clock() {
  return (
    <button
      class="clock"
      title="Choose the date, time and zone"
      aria-expanded={panel.value === 'time'}
      onClick={() => togglePanel('time')}
    >
      {mode.value === 'shade' && (
        <time dateTime={new Date(time.value).toISOString()}>{clockText(time.value, zone.value)}</time>
      )}{' '}
      <span>
        <b>{dateText(time.value, zone.value, 'short')}</b>{' '}
        <small>
          {offsetText(time.value, zone.value)} <ChevronDown size={13} />
        </small>
      </span>
    </button>
  );
}

function SunReadout() {
  const { altitude, azimuth } = shining.value;
  return (
    <p class="sun-readout">
      <span class={altitude > 0 ? 'sun-dot up' : 'sun-dot'} />
      <span>
        <span class="unseen">{body.value === 'sun' ? 'Sun' : 'Moon'} </span>
        <b>{Math.abs(altitude).toFixed(1)}°</b> {altitude < 0 ? 'below' : 'high'}
      </span>{' '}
      <span>
        <b>{Math.round(azimuth) % 360}°</b> {COMPASS[Math.round(azimuth / 45) % 8]}
      </span>
    </p>
  );
}
