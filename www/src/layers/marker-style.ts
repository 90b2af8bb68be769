import { parseColor, type Rgba } from './color.js';
import { extent } from './extent.js';

const SHAPES = ['circle', 'square', 'triangle', 'diamond', 'cross', 'star'] as const;

export type Shape = (typeof SHAPES)[number];

/** A code for each marker, from 0. Codes past the last of `values` begin with the first again. */
export interface CategoryScale<Value> {
  categories: ArrayLike<number>;
  /** At most 255. */
  values: Value[];
  /** The categories' names, for the legend. */
  labels?: string[];
}

/** A number for each marker. Colours and sizes blend between `values`; shapes make equal classes. */
export interface NumberScale<Value> {
  numbers: ArrayLike<number>;
  values: Value[];
  /** The numbers of the first and the last value: the least and the greatest number if absent. */
  domain?: [number, number];
}

/** One value for all markers, or one by category or by number. A marker without either is grey, small or round. */
export type Scale<Value> = Value | CategoryScale<Value> | NumberScale<Value>;

export interface MarkerStyle {
  /** Any CSS colour. */
  color?: Scale<string>;
  /** In CSS pixels, from 2 to 64. */
  size?: Scale<number>;
  shape?: Scale<Shape>;
  /** From 0 to 1. */
  opacity?: number;
}

export interface LegendEntry<Value> {
  label: string;
  value: Value;
}

/** Empty for what is the same for all markers. */
export interface MarkerLegend {
  color: LegendEntry<string>[];
  size: LegendEntry<number>[];
  shape: LegendEntry<Shape>[];
}

/** A style as the wasm module takes it: a byte for all markers, or one for each. */
export interface Symbols {
  palette: Uint32Array;
  colors: Uint8Array;
  sizes: Uint8Array;
  shapes: Uint8Array;
  legend: MarkerLegend;
}

/** Codes below this are values. This one is a marker without a category or a number. */
const MISSING = 255;
const GREY: Rgba = [0.6, 0.6, 0.6, 1];

/** Each marker's code, and the place of each code among the scale's values, from 0 to their count less 1. */
interface Coded<Value> {
  codes: Uint8Array;
  values: Value[];
  place(code: number): number;
  legend: LegendEntry<Value>[];
}

function code<Value extends string | number>(name: string, scale: Scale<Value>, count: number): Coded<Value> {
  if (typeof scale !== 'object') return { codes: Uint8Array.of(0), values: [scale], place: () => 0, legend: [] };
  const { values } = scale;
  const data = 'categories' in scale ? scale.categories : scale.numbers;
  if (data?.length !== count) throw new RangeError(`The ${name} needs ${count} categories or numbers, one a marker.`);
  if (!(values?.length >= 1 && values.length <= MISSING)) {
    throw new RangeError(`The ${name} needs from 1 to ${MISSING} values.`);
  }
  const codes = new Uint8Array(Math.max(count, 1));
  const last = values.length - 1;
  if ('categories' in scale) {
    for (let i = 0; i < count; i++) codes[i] = data[i]! >= 0 ? data[i]! % values.length : MISSING;
    const labels = scale.labels ?? values.map((_, index) => String(index));
    const legend = labels.map((label, index) => ({ label, value: values[index % values.length]! }));
    return { codes, values, place: (code) => Math.min(code, last), legend };
  }

  const [least, greatest] = scale.domain ?? extent(data);
  const steps = (MISSING - 1) / (greatest - least || 1);
  for (let i = 0; i < count; i++) {
    const step = Math.round((data[i]! - least) * steps);
    codes[i] = Number.isNaN(step) ? MISSING : Math.min(Math.max(step, 0), MISSING - 1);
  }
  const at = (share: number) => String(Number((least + share * (greatest - least)).toPrecision(4)));
  if (name === 'shape') {
    const label = (index: number) => `${at(index / values.length)} to ${at((index + 1) / values.length)}`;
    const legend = values.map((value, index) => ({ label: label(index), value }));
    return { codes, values, place: (code) => Math.min(Math.floor((code / MISSING) * values.length), last), legend };
  }
  const legend = values.map((value, index) => ({ label: at(index / (last || 1)), value }));
  return { codes, values, place: (code) => Math.min((code / (MISSING - 1)) * last, last), legend };
}

/** For every code, its share of `stops`, or `missing`. */
function table(coded: Coded<unknown>, stops: number[], missing: number): number[] {
  return Array.from({ length: MISSING + 1 }, (_, code) => {
    const place = coded.place(code);
    const [below, above] = [stops[Math.floor(place)]!, stops[Math.ceil(place)]!];
    return code === MISSING ? missing : below + (above - below) * (place % 1);
  });
}

/** Checks a style for so many markers, and works out each one's symbol. */
export function symbolsOf(style: MarkerStyle, count: number): Symbols {
  const color = code('color', style.color ?? '#ffb703', count);
  const stops = color.values.map(parseColor);
  const channels = GREY.map((grey, channel) =>
    table(
      color,
      stops.map((stop) => stop[channel]!),
      grey,
    ),
  );
  const palette = Uint32Array.from(channels[0]!, (_, code) =>
    channels.reduce((word, channel) => word * 256 + Math.round(255 * channel[code]!), 0),
  );

  const size = code('size', style.size ?? 10, count);
  const odd = size.values.find((value) => !(value > 0));
  if (odd !== undefined) throw new RangeError(`A marker's size must be above 0, but is ${odd}.`);
  const quarters = table(size, size.values, Math.min(...size.values)).map((px) => Math.min(Math.round(4 * px), 255));

  const shape = code('shape', style.shape ?? 'circle', count);
  const unknown = shape.values.find((value) => !SHAPES.includes(value));
  if (unknown !== undefined) throw new RangeError(`"${unknown}" is not a shape: use ${SHAPES.join(', ')}.`);
  const shapes = table(
    shape,
    shape.values.map((value) => SHAPES.indexOf(value)),
    0,
  );

  return {
    palette,
    colors: color.codes,
    sizes: size.codes.map((code) => quarters[code]!),
    shapes: shape.codes.map((code) => shapes[code]!),
    legend: { color: color.legend, size: size.legend, shape: shape.legend },
  };
}
