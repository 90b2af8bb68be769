import { applyPalette, GIFEncoder, quantize } from 'gifenc';
import type { Encoder } from './encoder.js';

/** A pixel that is this close to what is already showing, summed over red, green and blue, is left alone. */
const UNCHANGED = 9;
const KEEP_PREVIOUS_FRAME = 1;

/** Each frame has its own palette and holds only the pixels that changed, which the others show through. */
export function openGif(context: CanvasRenderingContext2D, fps: number): Encoder {
  const { width, height } = context.canvas;
  const gif = GIFEncoder();
  let showing: Uint8ClampedArray | undefined;
  // A GIF counts in hundredths of a second. Rounding the clock, not the delay, keeps the film's length exact.
  const clockMs = (index: number) => 10 * Math.round((100 * index) / fps);

  return {
    format: 'gif',
    addFrame(index) {
      const { data } = context.getImageData(0, 0, width, height);
      const palette = quantize(data, 255);
      const indices = applyPalette(data, palette);
      const transparentIndex = palette.length;
      if (showing) keepUnchanged(showing, data, indices, transparentIndex);
      showing ??= data;
      gif.writeFrame(indices, width, height, {
        palette: [...palette, [0, 0, 0]],
        delay: clockMs(index + 1) - clockMs(index),
        transparent: index > 0,
        transparentIndex,
        dispose: KEEP_PREVIOUS_FRAME,
      });
    },
    finish() {
      gif.finish();
      return new Blob([gif.bytesView()], { type: 'image/gif' });
    },
  };
}

function keepUnchanged(showing: Uint8ClampedArray, next: Uint8ClampedArray, indices: Uint8Array, transparent: number) {
  const change = (at: number) => Math.abs(next[at]! - showing[at]!);
  for (let pixel = 0, at = 0; pixel < indices.length; pixel++, at += 4) {
    if (change(at) + change(at + 1) + change(at + 2) <= UNCHANGED) indices[pixel] = transparent;
    else for (let channel = at; channel < at + 3; channel++) showing[channel] = next[channel]!;
  }
}
