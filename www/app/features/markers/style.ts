/** From the chosen columns to the layer's scales. */

import type { PointTable } from 'shadecast';
import type { MarkerStyle, Shape } from 'shadecast/maplibre';
import { resource } from '../../kit/work/resource';
import { hoursScale } from './hours';
import { HOURS_MEASURES, points, styleBy } from './state';

export const PLAIN_COLOR = '#ff8a3d';
/**
 * After Okabe and Ito's palette. Each category has its own shape too, and the last colour stands for all rarer
 * categories.
 */
const CATEGORY_COLORS = ['#ff8a3d', '#56b4e9', '#3fcf9c', '#f0e442', '#e58fc0', '#d8dae3'];
const SHAPES: Shape[] = ['circle', 'triangle', 'square', 'diamond', 'star', 'cross'];
/**
 * The colours for numbers. They grow lighter all the way, and the darkest still shows around a shaded marker's centre.
 */
const RAMP = ['#b63679', '#f1605d', '#feaf77', '#fcfdbf'];

export const markerStyle = resource(() => {
  const table = points.value?.table;
  const sun = hoursScale.value?.table === table ? hoursScale.value : undefined;
  return (
    table &&
    scalesOf(table, styleBy.category.value, sun ? '' : styleBy.color.value, styleBy.size.value).then((style) => {
      if (!sun?.numbers.some(Number.isFinite)) return { ...style, isClock: false };
      const columns = { ...style.columns, color: HOURS_MEASURES[sun.measure] };
      return { ...style, color: { numbers: sun.numbers, values: RAMP }, columns, isClock: sun.measure !== 'hours' };
    })
  );
}, points);

async function scalesOf(table: PointTable, category: string, color: string, size: string) {
  const usual = table.length > 200_000 ? 3 : table.length > 10_000 ? 7 : 12;
  const style: MarkerStyle = { color: PLAIN_COLOR, shape: 'circle', size: usual };
  if (category) {
    const { codes, labels } = await table.categories(category, SHAPES.length - 1);
    const others = codes.includes(SHAPES.length - 1) ? ['Others'] : [];
    const named = { categories: codes, labels: [...labels.map((label) => label || 'None'), ...others] };
    style.color = { ...named, values: CATEGORY_COLORS.slice(0, named.labels.length) };
    style.shape = { ...named, values: SHAPES.slice(0, named.labels.length) };
  }
  /** Columns that hold no numbers. What they were to style stays plain. */
  const refused = new Set<string>();
  const numbersOf = async (column: string) => {
    const numbers = await table.numbers(column);
    return numbers.some(Number.isFinite) ? numbers : void refused.add(column);
  };
  const colors = color && (await numbersOf(color));
  const sizes = size && (await numbersOf(size));
  if (colors) style.color = { numbers: colors, values: RAMP };
  if (sizes) style.size = { numbers: sizes, values: [0.6 * usual, 2 * usual] };
  const columns = { category, color: colors ? color : '', size: sizes ? size : '' };
  return { ...style, table, columns, refused: [...refused] };
}
