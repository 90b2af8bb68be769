/** Red, green, blue and alpha, each from 0 to 1. */
export type Rgba = [number, number, number, number];

let context: OffscreenCanvasRenderingContext2D | undefined;

/** Reads a CSS colour in sRGB. A canvas normalises its spelling; no pixel is read back. */
export function parseColor(css: string): Rgba {
  if (typeof css !== 'string' || !CSS.supports('color', css)) throw new TypeError(`"${css}" is not a CSS colour.`);
  context ??= new OffscreenCanvas(1, 1).getContext('2d')!;
  context.fillStyle = `color-mix(in srgb, ${css} 100%, ${css})`;
  // Browsers spell the result `color(srgb 1 0 0)`, `rgba(255, 0, 0, 0.5)` or `#ff0000`.
  const text = context.fillStyle;
  const numbers = text.startsWith('#')
    ? text.match(/\w\w/g)!.map((pair) => parseInt(pair, 16))
    : (text.match(/-?[\d.]+(e-?\d+)?/g) ?? []).map(Number);
  const [red = 0, green = 0, blue = 0, alpha = 1] = numbers;
  const full = text.startsWith('color(') ? 1 : 255;
  return [red / full, green / full, blue / full, alpha].map((channel) => Math.min(Math.max(channel, 0), 1)) as Rgba;
}
