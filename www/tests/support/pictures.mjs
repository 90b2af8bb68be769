import { PNG } from 'pngjs';
import { output } from './folders.mjs';

/** `{ width, height, data }` with four bytes a pixel; with `{ skipRescale: true }` 16-bit files keep their values. */
export const decodePng = (bytes, options) => PNG.sync.read(bytes, options);

/** A PNG file whose pixels are `rgbaAt(x, y)`; alpha may be left out. */
export function encodePng(width, height, rgbaAt) {
  const png = new PNG({ width, height });
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const color = rgbaAt(x, y);
      for (let channel = 0; channel < 4; channel++) png.data[4 * (y * width + x) + channel] = color[channel] ?? 255;
    }
  }
  return PNG.sync.write(png, { deflateLevel: 1, filterType: 1 });
}

/** What a page or a locator shows, decoded. With a name it is also kept as `test-output/NAME.png`. */
export async function screenshot(target, name, options) {
  return decodePng(await target.screenshot({ path: name && output(`${name}.png`), ...options }));
}

/** The red, green, blue and alpha of one pixel. */
export function pixel({ width, data }, x, y) {
  const start = 4 * (Math.floor(y) * width + Math.floor(x));
  return [...data.subarray(start, start + 4)];
}

/** The share of pixels, from 0 to 1, in which some colour channel differs by more than `tolerance`. */
export function shareDiffering(a, b, tolerance = 8) {
  if (a.width !== b.width || a.height !== b.height) throw new Error('The pictures differ in size');
  let count = 0;
  for (let i = 0; i < a.data.length; i += 4) {
    const differs = (channel) => Math.abs(a.data[i + channel] - b.data[i + channel]) > tolerance;
    if (differs(0) || differs(1) || differs(2)) count++;
  }
  return count / (a.width * a.height);
}
