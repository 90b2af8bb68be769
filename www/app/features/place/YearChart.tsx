import { signal } from '@preact/signals';
import type { TargetedMouseEvent } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { moonSpans, sunSpans, type Span } from 'shadecast';
import { Temporal } from 'temporal-polyfill';
import { local, MINUTE } from '../../kit/text/calendar';
import { hoursText, MONTHS } from '../../kit/text/format';
import { Key, pointIn } from '../../kit/widgets/chart';
import { shownBody } from '../../model/question/mode';
import { litBy, midnights, placeYear, placeZone, totalHours, type Survey } from '../../model/question/survey';
import { seek, time } from '../../model/question/time';

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [340, 170, 24, 16];
const [ACROSS, DOWN] = [WIDTH - LEFT, HEIGHT - BOTTOM];
const DAY_MINUTES = 1440;

/** The days that are worked out before the page gets a turn. */
const DAYS_AT_ONCE = 16;

/** The spans of sun between `edges`, behind the skyline and over a flat horizon, once they are known. */
function useDays({ place: sunlit, at }: Survey, edges: Date[]) {
  const [place, spansOf] = [litBy(sunlit, shownBody.value), shownBody.value === 'sun' ? sunSpans : moonSpans];
  const days = useMemo(() => signal<Record<'direct' | 'open', Span[][]> | undefined>(undefined), [place, edges]);
  useEffect(() => {
    const [direct, open]: [Span[][], Span[][]] = [[], []];
    const goOn = () => {
      const some = edges.slice(direct.length, direct.length + DAYS_AT_ONCE + 1);
      direct.push(...place.days(some));
      open.push(...some.slice(1).map((end, day) => spansOf(some[day]!, end, at)));
      if (direct.length + 1 < edges.length) timer = setTimeout(goOn);
      else days.value = { direct, open };
    };
    let timer = setTimeout(goOn);
    return () => clearTimeout(timer);
  }, [days]);
  return days.value;
}

/** Each day is a column, from midnight at the top to midnight at the bottom by the local clock. */
export function YearChart(survey: Survey) {
  const edges = midnights.value;
  const zone = placeZone.value;
  const year = placeYear.value;
  const count = edges.length - 1;
  const days = useDays(survey, edges);
  const body = shownBody.value;
  const [title, unlit] = body === 'sun' ? ['Sun', 'Night'] : ['Moon', 'Below the horizon'];
  if (!days) return <p class="tracing">Following the {body} through the year…</p>;
  const { direct, open } = days;

  function minuteOf(instant: Date, day: number) {
    if (instant >= edges[day + 1]!) return DAY_MINUTES;
    if (+edges[day + 1]! - +edges[day]! === DAY_MINUTES * MINUTE) return Math.floor((+instant - +edges[day]!) / MINUTE);
    const { hour, minute } = local(+instant, zone);
    return 60 * hour + minute;
  }
  const columns = (days: typeof direct) =>
    days
      .flatMap((spans, day) =>
        spans.map(({ start, end }) => `M${day} ${minuteOf(start, day)}h1V${minuteOf(end, day)}h-1Z`),
      )
      .join('');

  function go(event: TargetedMouseEvent<SVGRectElement>) {
    const { x, y } = pointIn(event);
    const day = local(+edges[Math.floor(x * count)]!, zone)
      .toPlainDate()
      .toPlainDateTime();
    seek(day.add({ minutes: Math.floor(y * DAY_MINUTES) }).toZonedDateTime(zone).epochMilliseconds);
  }

  const hours = totalHours(direct.flat());
  const possible = totalHours(open.flat());
  const sunless = direct.filter((spans) => spans.length === 0).length;
  return (
    <>
      <p class="headline">
        <span>
          <b>{hoursText(hours)}</b> of {body} in {year}
        </span>{' '}
        <small>{Math.round((100 * hours) / possible)}% of a flat horizon’s</small>
      </p>
      <svg
        class="chart"
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label={`${title} and shade by day of the year and hour`}
      >
        <g transform={`translate(${LEFT}) scale(${ACROSS / count} ${DOWN / DAY_MINUTES})`}>
          <rect class="night" width={count} height={DAY_MINUTES} />
          <path class="shaded" d={columns(open)} />
          <path class="lit" d={columns(direct)} />
        </g>
        {[3, 6, 9, 12, 15, 18, 21].map((hour) => (
          <text key={hour} class="end" x={LEFT - 4} y={(DOWN * hour) / 24 + 3}>
            {String(hour).padStart(2, '0')}
          </text>
        ))}
        {MONTHS.map((name, index) => (
          <text
            key={name}
            x={LEFT + (ACROSS * new Temporal.PlainDate(year, index + 1, 15).dayOfYear) / count}
            y={HEIGHT - 3}
          >
            {name.slice(0, 3)}
          </text>
        ))}
        <Cursor />
        <rect class="target" x={LEFT} width={ACROSS} height={DOWN} onClick={go} />
      </svg>
      <Key entries={{ lit: title, shaded: 'Terrain’s shade', night: unlit }} />
      <p class="note">
        {sunless === 0 ? `Every day has some ${body}.` : `Days with no ${body} at all: ${sunless}.`} Click the chart to
        go to that moment.
      </p>
    </>
  );
}

function Cursor() {
  const { dayOfYear, daysInYear, hour, minute } = local(time.value, placeZone.value);
  return (
    <circle
      class="cursor"
      r="4"
      cx={LEFT + (ACROSS * (dayOfYear - 0.5)) / daysInYear}
      cy={(DOWN * (60 * hour + minute)) / DAY_MINUTES}
    />
  );
}
