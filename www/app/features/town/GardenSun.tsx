import { useSignal, useSignalEffect } from '@preact/signals';
import { sunHours } from 'shadecast';
import { hoursText } from '../../kit/text/format';
import { Facts } from '../../kit/widgets/controls';
import { Failure } from '../../kit/widgets/Failure';
import { placeDay } from '../../model/question/survey';
import { terrain } from '../../model/scene/surface';

/** The garden's extent is sampled at so many places each way. */
const SAMPLES = 16;
const METRES_A_DEGREE = 111_250;

const sidesOf = (ring: number[][]) =>
  ring.slice(1).map((to, at) => [...ring[at]!.slice(0, 2), ...to] as [number, number, number, number]);

function areaOf([outer, ...holes]: number[][][]): number {
  const [lng = 0, lat = 0] = outer![0]!;
  const enclosed = (ring: number[][]) =>
    Math.abs(
      sidesOf(ring).reduce((sum, [x, y, toX, toY]) => sum + (x - lng) * (toY - lat) - (toX - lng) * (y - lat), 0),
    ) / 2;
  const degrees = holes.reduce((left, hole) => left - enclosed(hole), enclosed(outer!));
  return degrees * METRES_A_DEGREE ** 2 * Math.cos((lat * Math.PI) / 180);
}

function samplesOf(rings: number[][][]) {
  const along = (axis: number) => {
    const [least, most] = [Math.min, Math.max].map((end) => end(...rings[0]!.map((at) => at[axis]!))) as [
      number,
      number,
    ];
    return Array.from({ length: SAMPLES }, (_, at) => least + ((at + 0.5) / SAMPLES) * (most - least));
  };
  const sides = rings.flatMap(sidesOf);
  const isInside = (lng: number, lat: number) =>
    sides.filter(([x, y, toX, toY]) => y > lat !== toY > lat && lng < x + ((lat - y) / (toY - y)) * (toX - x)).length %
    2;
  const places = along(0).flatMap((lng) => along(1).flatMap((lat) => (isInside(lng, lat) ? { lng, lat } : [])));
  return { lng: places.map(({ lng }) => lng), lat: places.map(({ lat }) => lat) };
}

/** A garden's size, and its sun on the day that is shown. */
export function GardenSun({ outline: { coordinates } }: { outline: GeoJSON.Polygon }) {
  const found = useSignal<{ hours?: number[]; error?: unknown }>({});
  useSignalEffect(() => {
    const [[from, to], cancel] = [placeDay.value, new AbortController()];
    found.value = {};
    sunHours(
      terrain.value!,
      samplesOf(coordinates),
      { from, to },
      { heightFrom: 'ground', signal: cancel.signal },
    ).then(
      ({ hours }) => cancel.signal.aborted || (found.value = { hours: [...hours].filter((each) => !isNaN(each)) }),
      (error: unknown) => cancel.signal.aborted || (found.value = { error }),
    );
    return () => cancel.abort();
  });
  const { hours, error } = found.value;
  const mean = (value: (each: number) => number, text: (mean: number) => string) =>
    !hours
      ? '…'
      : hours.length === 0
        ? 'unknown'
        : text(hours.reduce((sum, each) => sum + value(each), 0) / hours.length);
  return (
    <>
      <Facts
        rows={[
          ['Area', `${Math.round(areaOf(coordinates)).toLocaleString('en')} m²`],
          ['Mean sun on this day', mean((each) => each, hoursText)],
          [
            'With 2 h or more',
            mean(
              (each) => Number(each >= 2),
              (share) => `${Math.round(100 * share)}%`,
            ),
          ],
        ]}
      />
      <Failure what="Its sun is not known." error={error} />
    </>
  );
}
