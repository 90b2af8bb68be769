import type { Place } from 'shadecast';
import { pointedTaker } from './shown';

interface Props {
  place: Place;
  /** From an azimuth and an altitude to the chart. */
  x: (azimuth: number) => number;
  y: (altitude: number) => number;
}

/** In the skyline's chart: the crowns and overhangs above it, and whatever takes the sun and is being pointed at. */
export function SkyMarks({ place, x, y }: Props) {
  const degree = x(91) - x(90);
  // What hangs overhead reaches beyond the chart's top.
  const row = (altitude: number) => Math.max(0, y(altitude));
  const bars = (list: number[][], width: number) =>
    list
      .map(
        ([azimuth = 0, low = 0, high = 0]) => `M${x(azimuth)} ${row(low)}V${row(high)}h${width * degree}V${row(low)}Z`,
      )
      .join('');
  const listed = (all: number[][][]) => all.flatMap((bands, azimuth) => bands.map((band) => [azimuth, ...band]));
  const [crowns, overhangs] = [listed(place.crowns), listed(place.overhangs)];
  return (
    <>
      {crowns.length > 0 && <path class="crowns" d={bars(crowns, 1)} />}
      {overhangs.length > 0 && <path class="overhangs" d={bars(overhangs, 1)} />}
      {pointedTaker.value && <path class="marked" d={bars(pointedTaker.value.sky, 0.3)} />}
    </>
  );
}
