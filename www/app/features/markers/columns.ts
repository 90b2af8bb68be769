/** A first guess at the coordinate columns of a table whose names do not settle them. */

import type { ColumnsError } from 'shadecast';
import type { Position } from '../../kit/map/position';

type Table = Pick<ColumnsError, 'columns' | 'lng' | 'lat' | 'samples'>;

/** The cells of a column in the sample rows. */
export const samplesOf = ({ columns, samples }: Table, column: string): string[] =>
  samples.map((row) => row[columns.indexOf(column)]?.trim() ?? '').filter(Boolean);

const numberOf = (cell: string) => Number(cell.replace(',', '.').replace('−', '-'));

/** In most projections an easting has six digits, and a northing seven. */
const metres = (numbers: number[], limit: number) =>
  numbers.length > 0 && numbers.every((number) => number >= 1e4)
    ? 5 + 2 * Number(numbers[0]! >= 1e6 === (limit === 90))
    : 0;

/**
 * The pair that looks most like a position. Names count most, then being degrees with decimals, then standing side by
 * side, and last lying near the place that the map shows.
 */
export function likeliestColumns(table: Table, near: Position): { lng: string; lat: string } {
  const rate = (named: string[], limit: number, middle: number) =>
    table.columns.map((column, index) => {
      const numbers = samplesOf(table, column).map(numberOf);
      const areDegrees = numbers.length > 0 && numbers.every((number) => Math.abs(number) <= limit);
      const looks = areDegrees
        ? 4 + 4 * Number(!numbers.every(Number.isInteger)) - Math.abs(numbers[0]! - middle) / 1000
        : metres(numbers, limit);
      return { column, index, score: looks + 16 * Number(named.includes(column)) };
    });
  const best = (rated: ReturnType<typeof rate>) => rated.sort((a, b) => b.score - a.score).slice(0, 20);
  const lats = best(rate(table.lat, 90, near.lat));
  const pairs = best(rate(table.lng, 360, near.lng)).flatMap((lng) =>
    lats
      .filter((lat) => lat.index !== lng.index)
      .map((lat) => {
        // Neighbours pair off from the first on, so that a trip's start is not matched with its end.
        const together =
          Math.abs(lng.index - lat.index) === 1 ? 3 - Math.min(lng.index, lat.index) / table.columns.length : 0;
        return { lng: lng.column, lat: lat.column, score: lng.score + lat.score + together };
      }),
  );
  const { lng, lat } = pairs.reduce((best, pair) => (pair.score > best.score ? pair : best));
  return { lng, lat };
}
