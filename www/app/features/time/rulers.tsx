import { moonSpans, sunPosition, sunSpans } from 'shadecast';
import { Temporal } from 'temporal-polyfill';
import { HOUR, local, MINUTE, onDayOfYear, type Span } from '../../kit/text/calendar';
import { clockText, dateText, MONTHS } from '../../kit/text/format';
import { Ruler } from '../../kit/widgets/Ruler';
import { date, day, now, seasonsOfYear, year } from '../../model/question/clock';
import { shownBody } from '../../model/question/mode';
import { site } from '../../model/question/pin';
import { directSun } from '../../model/question/survey';
import { seek, time, zone } from '../../model/question/time';

/** The sky's colour from each altitude of the sun upward, in degrees: day, low sun, the three twilights, night. */
const SKY: [number, string][] = [
  [6, 'var(--day)'],
  [-0.3, 'var(--low-sun)'],
  [-6, 'var(--civil)'],
  [-12, 'var(--nautical)'],
  [-18, 'var(--astronomical)'],
  [-Infinity, 'var(--night)'],
];
const SKY_STEP = 3 * MINUTE;

const percent = (share: number) => `${(100 * share).toFixed(2)}%`;

/** The whole hours within a day. */
function hoursOf({ from, to }: Span) {
  const instants = Array.from({ length: Math.ceil((to - from) / HOUR) - 1 }, (_, index) => from + (index + 1) * HOUR);
  return instants.map((instant) => ({ instant, hour: local(instant, zone.value).hour }));
}
const isLabelled = ({ hour }: { hour: number }) => hour % 3 === 0;

/**
 * The ruler counts minutes from the local midnight, so a day on which the clocks change is longer or shorter, not torn.
 */
export function DayRuler() {
  const { from, to } = day.value;
  return (
    <Ruler
      name="Time of day"
      class="day"
      unit="minute"
      min={0}
      max={Math.ceil((to - from) / MINUTE) - 1}
      leaps={[10, 60]}
      marks={() =>
        hoursOf(day.value)
          .filter(isLabelled)
          .map(({ instant }) => (instant - from) / MINUTE)
      }
      value={Math.floor((time.value - from) / MINUTE)}
      valueText={clockText(time.value, zone.value)}
      onChange={(minutes) => seek(from + minutes * MINUTE)}
    >
      <DayScale />
      <HiddenSun />
    </Ruler>
  );
}

function DayScale() {
  const { from, to } = day.value;
  const at = (instant: number) => percent((instant - from) / (to - from));
  const stops: string[] = [];
  let last: string | undefined;
  for (let instant = from; instant < to; instant += SKY_STEP) {
    const { altitude } = sunPosition(new Date(instant + SKY_STEP / 2), site.value);
    const [, color] = SKY.find(([lowest]) => altitude >= lowest)!;
    if (color !== last) stops.push(`${last ?? color} ${at(instant)}, ${color} ${at(instant)}`);
    last = color;
  }
  return (
    <>
      <div class="sky" style={{ background: `linear-gradient(to right, ${stops.join()})` }} />
      {hoursOf(day.value).map((tick) => (
        <span key={tick.instant} class={isLabelled(tick) ? 'tick' : 'tick minor'} style={{ left: at(tick.instant) }}>
          {isLabelled(tick) && String(tick.hour).padStart(2, '0')}
        </span>
      ))}
    </>
  );
}

/** The parts of the day in which the sun or the moon is up, but behind the pin's skyline. */
function HiddenSun() {
  const { from, to } = day.value;
  const direct = directSun.value;
  if (!direct) return null;
  const edges = [from, ...direct.flatMap(({ start, end }) => [+start, +end]), to];
  const gaps = edges.flatMap((edge, index) => (index % 2 ? [] : { start: edge, end: edges[index + 1]! }));
  return (shownBody.value === 'sun' ? sunSpans : moonSpans)(new Date(from), new Date(to), site.value).flatMap((up) =>
    gaps.map((gap) => {
      const [start, end] = [Math.max(gap.start, +up.start), Math.min(gap.end, +up.end)];
      const style = { left: percent((start - from) / (to - from)), width: percent((end - start) / (to - from)) };
      return end > start && <div key={start} class="hidden-sun" style={style} />;
    }),
  );
}

export function YearRuler() {
  return (
    <Ruler
      name="Day of the year"
      class="year"
      unit="day"
      min={1}
      max={date.value.daysInYear}
      leaps={[7, 30]}
      marks={() => seasonsOfYear.value.map((season) => local(season.time, zone.value).dayOfYear)}
      value={now.value.dayOfYear}
      valueText={dateText(time.value, zone.value)}
      onChange={(dayOfYear) => seek(onDayOfYear(time.value, zone.value, dayOfYear))}
    >
      <YearScale />
    </Ruler>
  );
}

function YearScale() {
  const at = (days: { dayOfYear: number; daysInYear: number }) => percent((days.dayOfYear - 1) / (days.daysInYear - 1));
  return (
    <>
      <div class="line" />
      {MONTHS.map((name, index) => (
        <span key={name} class="month" style={{ left: at(new Temporal.PlainDate(year.value, index + 1, 1)) }}>
          {name.slice(0, 3)}
        </span>
      ))}
      {seasonsOfYear.value.map(({ id, time }) => (
        <span key={id} class="season" style={{ left: at(local(time, zone.value)) }} />
      ))}
    </>
  );
}
