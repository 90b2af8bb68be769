import { useCallback } from 'preact/hooks';
import { sunPosition } from 'shadecast';
import { COMPASS } from '../../kit/text/format';
import type { Survey } from '../../model/question/survey';
import { time } from '../../model/question/time';
import type { PlaceSlots } from './slots';
import { SunPaths, type Locate } from './SunPaths';

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [340, 150, 24, 16];
const LOWEST = -4;

/** The skyline all round, facing the equator, with the sun's paths behind the terrain. */
export function Skyline({ place, at, Marks }: Pick<Survey, 'place' | 'at'> & { Marks?: PlaceSlots['SkyMarks'] }) {
  const leftEdge = at.lat < 0 ? 180 : 0;
  const highestSun = Math.min(90 - Math.abs(at.lat) + 23.5, 90);
  const top = Math.min(Math.max(highestSun, ...place.horizon) + 10, 96);
  const x = (azimuth: number) => LEFT + (((azimuth - leftEdge + 360) % 360) / 360) * (WIDTH - LEFT);
  const y = (altitude: number) => ((top - Math.max(altitude, LOWEST)) / (top - LOWEST)) * (HEIGHT - BOTTOM);
  const locate = useCallback(
    (instant: number) => {
      const { altitude, azimuth } = sunPosition(new Date(instant), at);
      return { x: x(azimuth), y: y(altitude), up: altitude > LOWEST };
    },
    [at, top],
  );
  const ridge = Array.from(
    { length: 361 },
    (_, step) => `${LEFT + (step / 360) * (WIDTH - LEFT)} ${y(place.horizon[(step + leftEdge) % 360]!)}`,
  );
  const highest = Math.max(...place.horizon);
  const description = `The skyline all round, with the sun's paths. It reaches ${Math.round(highest)} degrees, toward azimuth ${place.horizon.indexOf(highest)}.`;

  return (
    <svg class="chart skyline" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={description}>
      <rect class="sky" x={LEFT} width={WIDTH - LEFT} height={y(LOWEST)} />
      {[0, 30, 60]
        .filter((altitude) => altitude < top - 4)
        .map((altitude) => (
          <g key={altitude}>
            <path class="grid" d={`M${LEFT} ${y(altitude)}H${WIDTH}`} />
            <text class="end" x={LEFT - 4} y={y(altitude) + 3}>{`${altitude}°`}</text>
          </g>
        ))}
      <SunPaths locate={locate} left={LEFT} right={WIDTH} />
      <path class="ground" d={`M${LEFT} ${y(LOWEST)}L${ridge.join('L')}V${y(LOWEST)}Z`} />
      {Marks && <Marks place={place} x={x} y={y} />}
      <Sun locate={locate} />
      {COMPASS.map((name, index) => (
        <text key={name} x={x(45 * index)} y={HEIGHT - 3}>
          {name}
        </text>
      ))}
    </svg>
  );
}

/** A component of its own, so that only the disc is drawn again as the time moves. */
function Sun({ locate }: { locate: Locate }) {
  const { x, y, up } = locate(time.value);
  return up ? <circle class="disc" cx={x} cy={y} r="5" /> : null;
}
