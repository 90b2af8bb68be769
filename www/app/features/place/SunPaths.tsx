import { useEffect, useMemo, useState } from 'preact/hooks';
import { seasons } from 'shadecast';
import { HOUR, local, MINUTE } from '../../kit/text/calendar';
import { placeDay, placeYear, placeZone } from '../../model/question/survey';

const PATH_STEP = 6 * MINUTE;
const REFERENCES = [
  ['juneSolstice', 'Jun'],
  ['marchEquinox', 'Equinox'],
  ['decemberSolstice', 'Dec'],
] as const;

/** Where a chart has the sun at an instant, and whether that is high enough to show. */
export type Locate = (instant: number) => { x: number; y: number; up: boolean };

interface Chart {
  locate: Locate;
  /** The chart's edges. A path that leaves at one comes back at the other. */
  left: number;
  right: number;
}

function pathOf({ locate, right }: Chart, from: number) {
  const points = Array.from({ length: (24 * HOUR) / PATH_STEP + 1 }, (_, step) => locate(from + step * PATH_STEP));
  const steps = points.map((point, index) => {
    const last = points[index - 1];
    const joined = last && (last.up || point.up) && Math.abs(point.x - last.x) < right / 2;
    return `${joined ? 'L' : 'M'}${point.x.toFixed(1)} ${point.y.toFixed(1)}`;
  });
  return { d: steps.join(''), peak: points.reduce((a, b) => (b.y < a.y ? b : a)) };
}

/** The sun's paths of the day and of the seasons. They take a thousand suns, so they follow the chart by a frame. */
export function SunPaths(chart: Chart) {
  const [isDue, setDue] = useState(false);
  useEffect(() => setDue(true), []);
  return isDue ? <Paths {...chart} /> : null;
}

function Paths(chart: Chart) {
  const { locate, left, right } = chart;
  const year = placeYear.value;
  const [midnight] = placeDay.value;
  const references = useMemo(() => {
    const instants = seasons(year);
    return REFERENCES.map(([season, label]) => ({ label, ...pathOf(chart, +instants[season] - 12 * HOUR) }));
  }, [locate, year]);
  const hours = Array.from({ length: 24 }, (_, index) => +midnight + index * HOUR);
  return (
    <>
      {references.map(({ label, d, peak }) => (
        <g key={label}>
          <path class="reference" d={d} />
          {peak.up && (
            <text x={Math.min(Math.max(peak.x, 2 * left), right - left)} y={peak.y - 5}>
              {label}
            </text>
          )}
        </g>
      ))}
      <path class="today" d={pathOf(chart, +midnight).d} />
      {hours.map((instant) => {
        const point = locate(instant);
        return (
          point.up && (
            <circle key={instant} class="hour" cx={point.x} cy={point.y} r="1.8">
              <title>{local(instant, placeZone.value).hour}:00</title>
            </circle>
          )
        );
      })}
    </>
  );
}
