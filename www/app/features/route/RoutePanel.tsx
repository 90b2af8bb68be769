import type { TargetedMouseEvent } from 'preact';
import { local } from '../../kit/text/calendar';
import { clockText, hoursText } from '../../kit/text/format';
import { Key, pointIn } from '../../kit/widgets/chart';
import { Facts, NumberField, Problem, Segmented } from '../../kit/widgets/controls';
import { About } from '../../kit/widgets/About';
import { Failure } from '../../kit/widgets/Failure';
import { Panel } from '../../kit/widgets/Panel';
import { Remove } from '../../kit/widgets/Remove';
import { Assumed, Warnings } from '../../kit/widgets/Warnings';
import { seek, time, zone } from '../../model/question/time';
import { openOnTop } from '../../model/view/workspace';
import {
  CHART_STEP,
  climb,
  CLIMBS,
  route,
  routeFile,
  showRoute,
  speed,
  SPEEDS,
  startChart,
  timing,
  walk,
} from './route';
import { Waypoints, type AsMarkers } from './Waypoints';

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [340, 170, 24, 16];
const [ACROSS, DOWN] = [WIDTH - LEFT, HEIGHT - BOTTOM];

const percent = (share: number) => `${Math.round(100 * share)}%`;

export function RoutePanel({ asMarkers }: { asMarkers: AsMarkers }) {
  const track = route.value.value;
  return (
    <Panel isAnswer title={track?.name || (routeFile.value?.name ?? '')} name="Route">
      <Failure
        what="The route could not be traced."
        error={route.value.error ?? walk.value.error ?? startChart.value.error}
      />
      <Summary />
      {track && <StartChart kilometres={track.distance.at(-1)! / 1000} />}
      <Warnings list={walk.value.value?.warnings ?? []} />
      <Assumed list={walk.value.value?.assumptions} />
      {track?.timeProblem && (
        <p class="note" role="status">
          {track.timeProblem}
        </p>
      )}
      {track?.start && <Segmented label="Timing" value={timing} options={{ own: 'As recorded', pace: 'At a pace' }} />}
      {(!track?.start || timing.value === 'pace') && (
        <div class="row">
          <NumberField label="On the flat, km/h" value={speed} {...SPEEDS} />
          <NumberField label="Climbing, m/h" value={climb} {...CLIMBS} />
        </div>
      )}
      <Waypoints asMarkers={asMarkers} />
      <button class="button" onClick={() => openOnTop('offline')}>
        Use offline
      </button>
      {routeFile.value && <About files={[routeFile.value]} />}
      <Remove name="the route" remove={() => showRoute(null)}>
        Remove route
      </Remove>
    </Panel>
  );
}

function Summary() {
  if (!walk.value.value) return null;
  const { sun, unknown, start, end, track } = walk.value.value;
  if (unknown > 0.999)
    return <Problem>The elevation source has no data along this route. Choose another under Map.</Problem>;
  const rows: [string, string][] = [
    ['Start and finish', `${clockText(+start, zone.value)} – ${clockText(+end, zone.value)}`],
    ['Time on the way', hoursText((+end - +start) / 3_600_000)],
  ];
  if (unknown > 0) rows.push(['Beyond the elevation data, unknown', percent(unknown)]);
  return (
    <>
      <p class="headline">
        <span>
          <b>{percent(sun)}</b> of {(track.distance.at(-1)! / 1000).toFixed(1)} km in sun
        </span>
      </p>
      <Facts rows={rows} />
    </>
  );
}

/** A row for each start, from the route's beginning on the left to its end. */
function StartChart({ kilometres }: { kilometres: number }) {
  if (!startChart.value.value || startChart.value.value.track !== route.value.value) return null;
  const { columns, states, starts, sun } = startChart.value.value;
  const cells = ['', '', ''];
  for (let at = 0, run = 1; at < states.length; at++, run++) {
    if ((at + 1) % columns && states[at + 1] === states[at]) continue;
    cells[states[at]!] += `M${(at % columns) + 1} ${Math.floor(at / columns)}v1h${-run}v-1Z`;
    run = 0;
  }
  const sunniest = starts[sun.indexOf(Math.max(...sun))]!;
  const go = (event: TargetedMouseEvent<SVGRectElement>) =>
    seek(+starts[Math.floor(pointIn(event).y * starts.length)]!);

  return (
    <>
      <svg
        class="chart"
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label="Sun and shade by distance and start time"
      >
        <g transform={`translate(${LEFT}) scale(${ACROSS / columns} ${DOWN / starts.length})`}>
          {['shaded', 'lit', 'unknown'].map((fill, state) => (
            <path key={fill} class={fill} d={cells[state]} />
          ))}
        </g>
        {starts.map((start, row) => {
          const { hour, minute } = local(+start, zone.value);
          return (
            hour > 0 &&
            hour % 3 === 0 &&
            minute === 0 && (
              <text key={row} class="end" x={LEFT - 4} y={(DOWN * row) / starts.length + 3}>
                {String(hour).padStart(2, '0')}
              </text>
            )
          );
        })}
        {[0, 0.25, 0.5, 0.75].map((part) => (
          <text key={part} x={LEFT + ACROSS * part} y={HEIGHT - 3}>
            {+(kilometres * part).toPrecision(2)}
          </text>
        ))}
        <text class="end" x={WIDTH} y={HEIGHT - 3}>
          {kilometres.toFixed(1)} km
        </text>
        <Cursor starts={starts} />
        <rect class="target" x={LEFT} width={ACROSS} height={DOWN} onClick={go} />
      </svg>
      <Key entries={{ lit: 'Sun', shaded: 'Shade or night', ...(cells[2] && { unknown: 'Unknown' }) }} />
      <p class="note">
        Each row is a start time; click one, or use the time ruler.{' '}
        {Math.max(...sun) > 0 && (
          <>
            The sunniest is{' '}
            <button class="link" onClick={() => seek(+sunniest)}>
              {clockText(+sunniest, zone.value)}, with {percent(Math.max(...sun))}
            </button>
            .
          </>
        )}
      </p>
    </>
  );
}

function Cursor({ starts }: { starts: Date[] }) {
  return (
    <rect
      class="cursor"
      x={LEFT}
      width={ACROSS}
      height="3"
      y={(DOWN * (time.value - +starts[0]!)) / CHART_STEP / starts.length - 1.5}
    />
  );
}
