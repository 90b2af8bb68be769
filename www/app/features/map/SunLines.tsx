import { useSignal } from '@preact/signals';
import { moonSpans } from 'shadecast';
import { useMap, useMapEvent } from '../../kit/map/context';
import { nearestCopy, seenMiddle } from '../../kit/map/frame';
import { clockText } from '../../kit/text/format';
import { day, positionAt, shining, sunOfDay } from '../../model/question/clock';
import { body } from '../../model/question/mode';
import { pin, pinInView, site } from '../../model/question/pin';
import { directSun } from '../../model/question/survey';
import { time, zone } from '../../model/question/time';

const RADIANS = Math.PI / 180;

/**
 * When the sun or moon first appears and last goes: over the pin's skyline, or with no pin in view, over a flat
 * horizon.
 */
function ends(): { sunrise?: Date | null; sunset?: Date | null; caption?: string } {
  const flat = !pinInView.value || !pin.value;
  const { from, to } = day.value;
  if (flat && body.value === 'sun') return { ...sunOfDay.value, caption: 'Flat horizon' };
  const spans = flat ? moonSpans(new Date(from), new Date(to), site.value) : directSun.value;
  return {
    sunrise: spans?.find(({ start }) => +start > from)?.start,
    sunset: spans?.findLast(({ end }) => +end < to)?.end,
    caption: flat ? 'Flat horizon' : spans?.length === 0 ? `No direct ${body.value}` : undefined,
  };
}

/** Moves two labels that would overlap, as in an alley with minutes of sun, to one above the other. */
function separate([one, other]: { x: number; y: number }[]): void {
  if (!one || !other || Math.abs(one.x - other.x) > 48 || Math.abs(one.y - other.y) > 22) return;
  const middle = (one.y + other.y) / 2;
  [one.y, other.y] = [middle - 11, middle + 11];
}

/** Lines from the pin, or the middle of the map, toward sunrise, sunset and the sun. They lie on the tilted ground. */
export function SunLines() {
  const { map } = useMap();
  const moves = useSignal(0);
  useMapEvent('move', () => moves.value++);

  const { clientWidth, clientHeight } = map.getContainer();
  const origin = pinInView.value && pin.value ? nearestCopy(map, pin.value) : seenMiddle(map);
  const { x, y } = map.project(origin);
  const radius = Math.min(Math.min(clientWidth, clientHeight) * 0.25, 130);
  const bearing = map.getBearing();
  const squash = Math.cos(map.getPitch() * RADIANS);
  const toward = (azimuth: number, reach = radius) => ({
    x: reach * Math.sin((azimuth - bearing) * RADIANS),
    y: -reach * Math.cos((azimuth - bearing) * RADIANS) * squash,
  });

  const { caption, ...instants } = ends();
  const events = (['sunrise', 'sunset'] as const).flatMap((name) => {
    const instant = instants[name];
    if (!instant) return [];
    const { azimuth } = positionAt(instant);
    return { name, clock: clockText(+instant, zone.value), label: toward(azimuth, radius + 36), ...toward(azimuth) };
  });
  separate(events.map(({ label }) => label));
  const disc = toward(shining.value.azimuth);
  const lit = directSun.value?.some(({ start, end }) => +start <= time.value && time.value <= +end);
  // The caption goes toward the nearer pole, where the sun seldom stands.
  const poleward = toward(site.value.lat < 0 ? 180 : 0);

  return (
    <svg class="sun-lines" aria-hidden="true" data-moves={moves.value}>
      <g transform={`translate(${x} ${y})`}>
        <ellipse class="casing" rx={radius} ry={radius * squash} />
        <ellipse class="ring" rx={radius} ry={radius * squash} />
        {events.map((end) => (
          <g key={end.name}>
            <path class="casing" d={`M0 0L${end.x} ${end.y}`} />
            <path class="event" d={`M0 0L${end.x} ${end.y}`} />
            <g transform={`translate(${end.label.x} ${end.label.y})`}>
              <rect x="-24" y="-10" width="48" height="20" rx="10" />
              <text y="4">
                {end.name === 'sunrise' ? '↑' : '↓'} {end.clock}
              </text>
            </g>
          </g>
        ))}
        {caption && (
          <g transform={`translate(${poleward.x} ${poleward.y})`}>
            <rect x="-42" y="-10" width="84" height="20" rx="10" />
            <text y="4">{caption}</text>
          </g>
        )}
        <g class={(lit ?? shining.value.altitude > 0) ? 'sun' : 'sun down'}>
          <path class="casing" d={`M0 0L${disc.x} ${disc.y}`} />
          <path d={`M0 0L${disc.x} ${disc.y}`} />
          <circle cx={disc.x} cy={disc.y} r="8" />
        </g>
      </g>
    </svg>
  );
}
