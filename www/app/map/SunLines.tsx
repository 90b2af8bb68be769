import { useSignal } from '@preact/signals';
import { sunPosition } from 'shadecast';
import { site, pin, pinInView, type Position } from '../state/store';
import { sun, sunOfDay } from '../time/clock';
import { useMapEvent, useScene } from './scene';

const RADIANS = Math.PI / 180;

/** Lines from the pin, or the middle of the map, toward sunrise, sunset and the sun. They lie on the tilted ground. */
export function SunLines() {
  const { map } = useScene();
  const moves = useSignal(0);
  useMapEvent('move', () => moves.value++);

  const { clientWidth, clientHeight } = map.getContainer();
  const origin: Position = (pinInView.value && pin.value) || map.getCenter();
  const { x, y } = map.project(origin);
  const radius = Math.min(Math.min(clientWidth, clientHeight) * 0.27, 150);
  const [bearing, squash] = [map.getBearing(), Math.cos(map.getPitch() * RADIANS)];
  const toward = (azimuth: number, reach = radius) => ({
    x: reach * Math.sin((azimuth - bearing) * RADIANS),
    y: -reach * Math.cos((azimuth - bearing) * RADIANS) * squash,
  });

  const events = (['sunrise', 'sunset'] as const).flatMap((name) => {
    const instant = sunOfDay.value[name];
    return instant ? { name, ...toward(sunPosition(instant, site.value).azimuth) } : [];
  });
  const disc = toward(sun.value.azimuth);

  return (
    <svg class="sun-lines" aria-hidden="true" data-moves={moves.value}>
      <g transform={`translate(${x} ${y})`}>
        <ellipse rx={radius} ry={radius * squash} />
        {events.map((end) => (
          <g key={end.name}>
            <path class="casing" d={`M0 0L${end.x} ${end.y}`} />
            <path class="event" d={`M0 0L${end.x} ${end.y}`} />
            <text x={end.x * 0.72} y={end.y * 0.72 - 9}>
              {end.name}
            </text>
          </g>
        ))}
        <g class={sun.value.altitude > 0 ? 'sun' : 'sun down'}>
          <path class="casing" d={`M0 0L${disc.x} ${disc.y}`} />
          <path d={`M0 0L${disc.x} ${disc.y}`} />
          <circle cx={disc.x} cy={disc.y} r="8" />
        </g>
      </g>
    </svg>
  );
}
