import { batch, useSignal } from '@preact/signals';
import { SlidersHorizontal } from 'lucide-preact';
import { lens } from '../../kit/state/lens';
import { CheckedField, IconButton, NumberField, Segmented, Switch } from '../../kit/widgets/controls';
import { isSum, measure, MEASURES } from '../../model/question/measure';
import { above, beneath, between, mode, period, rangeDays, type Mode } from '../../model/question/mode';
import { hasThings } from '../../model/scene/spec';
import { Legend } from './Legend';
import { sunnyAt } from './sunny-at';

const PERIOD_NAMES = { day: 'Day', week: 'Week', month: 'Month', year: 'Year', range: 'Days…' };
const FURTHER = ['energy', 'sky', 'first', 'last'] as const;

/** The mode as the person chooses it. "Sun by 09:00" is about first light alone, so it ends with that map. */
const chosenMode = lens(
  () => mode.value,
  (next) =>
    batch(() => {
      mode.value = next;
      sunnyAt.value = null;
    }),
);

/** Shade and Hours are at hand, and the other measures one menu away. */
export function ModeChoice() {
  const further = FURTHER.find((name) => name === mode.value);
  return (
    <Segmented label="Show" value={chosenMode} options={{ shade: 'Shade', hours: 'Hours' }}>
      <select
        aria-label="Other maps"
        class={further && 'chosen'}
        value={further ?? ''}
        onChange={(event) => (chosenMode.value = event.currentTarget.value as Mode)}
      >
        <option value="" disabled>
          More
        </option>
        {FURTHER.map((name) => (
          <option key={name} value={name}>
            {MEASURES[name].name}
          </option>
        ))}
      </select>
    </Segmented>
  );
}

/** In place of the time ruler while a measure is shown: its settings, the legend and the value under the pointer. */
export function MeasureBar() {
  const open = useSignal(between.value !== null || above.value > 0 || beneath.value);
  return (
    <div class="hours-bar">
      <div class="periods">
        {isSum.value && <Segmented label="Period" value={period} options={PERIOD_NAMES} />}
        {isSum.value && period.value === 'range' && (
          <NumberField label="Days" value={rangeDays} min={1} max={366} step={1} />
        )}
        {(measure.value === 'first' || measure.value === 'last') && <SunnyAt />}
        <IconButton
          icon={SlidersHorizontal}
          label={isSum.value ? 'Clock times and height' : 'Height'}
          aria-expanded={open.value}
          onClick={() => (open.value = !open.value)}
        />
      </div>
      {open.value && (
        <div class="row conditions">
          {isSum.value && <ClockTime label="From" end={0} />}
          {isSum.value && <ClockTime label="Until" end={1} />}
          <NumberField label="Height, m" value={above} min={0} max={1000} />
          {(hasThings.value || beneath.value) && <Switch label="Under roofs and crowns" value={beneath} />}
        </div>
      )}
      <Legend />
    </div>
  );
}

/** Midnight begins the day in the first field, and ends it in the second. */
function ClockTime({ label, end }: { label: string; end: 0 | 1 }) {
  const ends = () => (between.value ?? '00:00-24:00').split('-');
  const changed = (text: string) => ends().with(end, end === 1 && text === '00:00' ? '24:00' : text);
  return (
    <CheckedField
      type="time"
      label={label}
      read={() => ends()[end]!.replace('24:', '00:')}
      check={(text) =>
        !text ? 'Enter a time.' : new Set(changed(text)).size < 2 ? 'Enter two different times.' : undefined
      }
      take={(text) => (between.value = changed(text).join('-') === '00:00-24:00' ? null : changed(text).join('-'))}
    />
  );
}

/** Turns the map of first or last light into a map of who has sun by, or after, a chosen time. */
function SunnyAt() {
  const { label } = MEASURES.last;
  return (
    <select
      class="chip"
      aria-label="Sunny at"
      value={sunnyAt.value ?? ''}
      onChange={({ currentTarget: { value } }) => (sunnyAt.value = value ? Number(value) : null)}
    >
      <option value="">All times</option>
      {Array.from({ length: 47 }, (_, index) => 30 * (index + 1)).map((minutes) => (
        <option key={minutes} value={minutes}>
          Sun {measure.value === 'first' ? 'by' : 'after'} {label(minutes)}
        </option>
      ))}
    </select>
  );
}
