/** From a piece's values to its pixels. */

import { PIECE_SIDE } from '../../kit/map/grid';
import type { Measure } from '../../model/question/measure';
import type { Piece } from './pieces';
import { NO_SUN } from './shown';

export type Range = [least: number, most: number];

/** The cells sampled from each piece. The number is odd, so that the samples do not line up in one column. */
const SAMPLE = 511;

/** A range with round quarters for nearly all values of some pieces. The rest take the colour of its ends. */
export function rangeOf(measure: Measure, pieces: Piece[]): Range | undefined {
  const sample = pieces.flatMap(({ values }) =>
    Array.from({ length: SAMPLE }, (_, index) => values[Math.floor((index * values.length) / SAMPLE)]!),
  );
  const sorted = Float32Array.from(sample.filter(Number.isFinite)).sort();
  if (sorted.length === 0) return undefined;
  const [low = 0, high = 0] = [0.02, 0.999].map((share) => sorted[Math.floor(share * sorted.length)]);
  if (measure === 'sky') return [1 - Math.max(Math.ceil((1 - low) / 0.2), 1) * 0.2, 1];
  if (measure === 'first' || measure === 'last') {
    const least = Math.floor(low / 60) * 60;
    return [least, least + Math.max(Math.ceil((high - least) / 60), 1) * 60];
  }
  const unit = 10 ** Math.floor(Math.log10(Math.max(high, 0.01) / 3));
  return [0, Math.max(Math.ceil(high / unit / 2), 1) * 2 * unit];
}

/** 256 shades along evenly spaced CSS colours, as the pixels of a canvas. */
export function paletteOf(colours: string[]): Uint32Array {
  const context = Object.assign(document.createElement('canvas'), { width: 256, height: 1 }).getContext('2d')!;
  context.fillStyle = context.createLinearGradient(0, 0, 256, 0);
  colours.forEach((colour, index) =>
    (context.fillStyle as CanvasGradient).addColorStop(index / (colours.length - 1), colour),
  );
  context.fillRect(0, 0, 256, 1);
  return new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer);
}

/** The greys in which the shade hatches unknown ground, with alpha in the highest byte. */
const HATCH = [0x2e787373, 0x7a787373] as const;

/** `brightness` takes a value to 0 for the darkest colour and 1 for the lightest. */
export function paint({ side, values }: Piece, brightness: (value: number) => number, palette: Uint32Array): ImageData {
  const size = side === 1 ? PIECE_SIDE : side;
  const image = new ImageData(size, size);
  const stripe = Math.max((8 * size) / PIECE_SIDE, 4);
  const pixels = new Uint32Array(image.data.buffer);
  for (let index = 0; index < pixels.length; index++) {
    const value = values[side === 1 ? 0 : index]!;
    const along = value === NO_SUN ? 0 : Math.min(Math.max(brightness(value), 0), 1);
    pixels[index] = isNaN(value)
      ? HATCH[(Math.floor(index / size) + index) % stripe < stripe / 4 ? 1 : 0]
      : palette[Math.round(255 * along)]!;
  }
  return image;
}
