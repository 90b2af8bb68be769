/** Paints the panorama: sky, paths, ridges and names, in that order. */

import { skyColors, type MoonPosition, type Panorama, type Sighting, type SunPosition } from 'shadecast';
import { turn } from '../../kit/map/position';
import { COMPASS, distanceText } from '../../kit/text/format';
import { project, ridgesToward, unproject, type Lens } from './lens';
import type { Peak } from './peaks';

type Context = CanvasRenderingContext2D;
type Rgb = number[];

/** A body's place every few minutes of the day. Whole hours have their label. */
export type Path = (SunPosition & { time: number; label?: string })[];

export interface Picture {
  panorama: Panorama;
  lens: Lens;
  sun: SunPosition;
  moon: MoonPosition;
  paths: Record<'sun' | 'moon', Path>;
  peaks: Peak[];
  chosen: Sighting | null;
}

const RADIANS = Math.PI / 180;
const FONT = 'Inter, system-ui, sans-serif';
const COLORS = { sun: '#ffd166', moon: '#e4ebff' };
const GLOW = [0.85, 0.74, 0.5];
/** Text on the sky, in daylight and after it. */
const INK = { day: '#16204a', night: '#fff' };
/** The nearest ground, at night and by day. */
const GROUND = { night: [0.015, 0.02, 0.05], day: [0.05, 0.09, 0.2] };
/** Ground so many metres away is half haze. It is less than in nature, to tell the ridges apart. */
const HALF_HAZE = 16_000;
/** The sky is smooth, so it is worked out for one pixel in so many each way. */
const SKY_PIXEL = 12;
/** A disc's radius in pixels is at least this, so that a finger finds it. */
const SMALLEST_DISC = 8;

/** The compass stands so many pixels above the lower edge, clear of the footer. */
const COMPASS_LIFT = 150;

const clamp = (value: number) => Math.min(Math.max(value, 0), 1);
const mix = (from: Rgb, to: Rgb, share: number) => from.map((value, index) => value + (to[index]! - value) * share);
const css = (color: Rgb) => `rgb(${color.map((value) => Math.round(255 * value)).join(' ')})`;

export function drawPanorama(context: Context, picture: Picture): void {
  const { lens, sun } = picture;
  const { overhead, away, sunward } = skyColors(sun.altitude);
  const horizon = (azimuth: number) =>
    mix(away, sunward, (0.5 + 0.5 * Math.cos((azimuth - sun.azimuth) * RADIANS)) ** 4);
  drawSky(context, lens, ({ azimuth, altitude }) => {
    const up = Math.sin(Math.min(Math.max(altitude, 0), 90) * RADIANS);
    const glow =
      clamp(sun.altitude / 5 + 1) / (1 + (Math.hypot(turn(azimuth, sun.azimuth), altitude - sun.altitude) / 6) ** 2);
    const clear = mix(horizon(azimuth), overhead, (1.3 * up) / (up + 0.32));
    return clear.map((value, channel) => value + (1 - value) * glow * GLOW[channel]!);
  });
  const ink = INK[sun.altitude > -1 ? 'day' : 'night'];
  for (const body of ['moon', 'sun'] as const) drawPath(context, lens, picture.paths[body], COLORS[body]);
  drawMoon(context, picture);
  drawDisc(context, lens, sun, 0.53, '#fffdf0', COLORS.sun);
  const ground = mix(GROUND.night, GROUND.day, clamp(sun.altitude / 16 + 0.6));
  drawRidges(context, picture, (azimuth, distance) => {
    const share = 1 / (1 + (HALF_HAZE / distance) ** 1.1);
    return mix(ground, mix(mix(overhead, away, 0.4), horizon(azimuth), 0.1 + 0.75 * share ** 2), share);
  });
  // What the ridges hide still shows faintly, so that it can be dragged.
  context.globalAlpha = 0.3;
  for (const body of ['moon', 'sun'] as const) {
    drawPath(context, lens, picture.paths[body], COLORS[body]);
    drawDisc(context, lens, picture[body], 0.53, 'transparent', COLORS[body]);
  }
  context.globalAlpha = 1;
  drawHours(context, picture, ink, drawNames(context, picture, ink));
  drawCompass(context, lens);
}

function drawSky(context: Context, lens: Lens, colorAt: (position: SunPosition) => Rgb): void {
  const image = new ImageData(Math.ceil(lens.width / SKY_PIXEL), Math.ceil(lens.height / SKY_PIXEL));
  for (let index = 0; index < image.width * image.height; index++) {
    const [x, y] = [(index % image.width) + 0.5, Math.floor(index / image.width) + 0.5];
    const color = colorAt(unproject(lens, { x: x * SKY_PIXEL, y: y * SKY_PIXEL }));
    image.data.set([...color.map((value) => 255 * value), 255], 4 * index);
  }
  const small = new OffscreenCanvas(image.width, image.height);
  small.getContext('2d')!.putImageData(image, 0, 0);
  context.drawImage(small, 0, 0, image.width * SKY_PIXEL, image.height * SKY_PIXEL);
}

function write(context: Context, text: string, x: number, y: number, color = '#fff', font = '600 12px'): void {
  Object.assign(context, {
    font: `${font} ${FONT}`,
    fillStyle: color,
    strokeStyle: color === INK.day ? 'rgb(255 255 255 / 0.3)' : 'rgb(15 22 48 / 0.25)',
  });
  Object.assign(context, { lineWidth: 3, lineJoin: 'round', textAlign: 'center' });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

function drawPath(context: Context, lens: Lens, path: Path, color: string): void {
  context.beginPath();
  let last = Infinity;
  for (const { x, y } of path.map((step) => project(lens, step))) {
    context[Math.abs(x - last) < 90 * lens.scale ? 'lineTo' : 'moveTo'](x, y);
    last = x;
  }
  Object.assign(context, { strokeStyle: color, lineWidth: 1.25 }).stroke();
}

/** The middle of a label's foot, and half its width. */
interface Label {
  x: number;
  y: number;
  half: number;
}

/** Marks the whole hours above the skyline, and labels those that find room among the labels that are `taken`. */
function drawHours(context: Context, { lens, paths, panorama }: Picture, ink: string, taken: Label[]): void {
  context.font = `500 12px ${FONT}`;
  const half = context.measureText('00:00').width / 2 + 3;
  for (const body of ['sun', 'moon'] as const) {
    for (const step of paths[body]) {
      if (!step.label || step.altitude < (ridgesToward(panorama, step.azimuth).at(-1)?.altitude ?? 0)) continue;
      const { x, y } = project(lens, step);
      context.fillStyle = COLORS[body];
      context.beginPath();
      context.arc(x, y, 2.5, 0, 2 * Math.PI);
      context.fill();
      if (taken.some((other) => Math.abs(other.x - x) < half + other.half && Math.abs(other.y - y + 14) < 15)) continue;
      taken.push({ x, y: y - 14, half });
      write(context, step.label, x, y - 14, ink, '500 12px');
    }
  }
}

const radiusOf = (lens: Lens, diameter: number) => Math.max((diameter / 2) * lens.scale, SMALLEST_DISC);

function drawDisc(context: Context, lens: Lens, at: SunPosition, diameter: number, fill: string, rim: string): void {
  const { x, y } = project(lens, at);
  context.beginPath();
  context.arc(x, y, radiusOf(lens, diameter), 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: fill, strokeStyle: rim, lineWidth: 1.5 }).fill();
  context.stroke();
}

/** The moon's lit side faces the sun along the great circle between them. */
function drawMoon(context: Context, { lens, moon, sun }: Picture): void {
  const own = moon.altitude * RADIANS;
  const other = sun.altitude * RADIANS;
  const apart = (sun.azimuth - moon.azimuth) * RADIANS;
  const up = Math.cos(own) * Math.sin(other) - Math.sin(own) * Math.cos(other) * Math.cos(apart);
  const { x, y } = project(lens, moon);
  const radius = radiusOf(lens, moon.diameter);
  const facing = Math.atan2(-up, Math.cos(other) * Math.sin(apart));
  const bulge = 2 * moon.litShare - 1;
  drawDisc(context, lens, moon, moon.diameter, 'rgb(40 50 90 / 0.35)', 'transparent');
  context.beginPath();
  context.ellipse(x, y, radius, radius, facing, -Math.PI / 2, Math.PI / 2);
  context.ellipse(x, y, radius * Math.abs(bulge), radius, facing, Math.PI / 2, -Math.PI / 2, bulge < 0);
  Object.assign(context, { fillStyle: '#fbfaf2' }).fill();
}

/** From the farthest band to the nearest, each with a light edge where it hides what lies behind it. */
function drawRidges(
  context: Context,
  { panorama, lens }: Picture,
  colorAt: (azimuth: number, distance: number) => Rgb,
) {
  const perDegree = panorama.columns / 360;
  const stride = Math.max(Math.floor((1.5 * perDegree) / lens.scale), 1);
  const columnAt = (x: number) => (unproject(lens, { x, y: 0 }).azimuth * perDegree) / stride;
  const [first, last] = [Math.floor(columnAt(0)) * stride, Math.ceil(columnAt(lens.width)) * stride];
  const x = (column: number) => lens.width / 2 + (column / perDegree - lens.azimuth) * lens.scale;
  const y = (altitude: number) => Math.min(lens.height / 2 + (lens.altitude - altitude) * lens.scale, lens.height + 2);

  for (let band = panorama.bands - 1; band >= 0; band--) {
    const shape = new Path2D();
    const crest = new Path2D();
    const tops = [] as number[];
    let distance = 0;
    let bottom = 0;
    let onCrest = false;
    for (let column = first; column <= last; column += stride) {
      const top = y(panorama.altitude(column, band));
      const own = panorama.distance(column, band);
      const shows = band === 0 || own !== panorama.distance(column, band - 1);
      const isCrest = shows && (band === panorama.bands - 1 || own === panorama.distance(column, band + 1));
      tops.push(top);
      if (isCrest) crest[onCrest ? 'lineTo' : 'moveTo'](x(column), top);
      if (shows) distance = Math.max(distance, own);
      if (shows) bottom = Math.max(bottom, band === 0 ? lens.height : y(panorama.altitude(column, band - 1)));
      onCrest = isCrest;
    }
    if (bottom === 0) continue;
    // Nearer bands cover all that lies under `bottom`.
    tops.forEach((top, index) => shape.lineTo(x(first + index * stride), Math.min(top, bottom + 2)));
    shape.lineTo(x(last), bottom + 2);
    shape.lineTo(x(first), bottom + 2);
    const gradient = context.createLinearGradient(0, 0, lens.width, 0);
    for (let stop = 0; stop <= 1; stop += 0.125) {
      gradient.addColorStop(stop, css(colorAt(unproject(lens, { x: stop * lens.width, y: 0 }).azimuth, distance)));
    }
    Object.assign(context, { fillStyle: gradient }).fill(shape);
    Object.assign(context, { strokeStyle: 'rgb(255 255 255 / 0.16)', lineWidth: 1 }).stroke(crest);
  }
}

/** Each name takes the lowest free row above its peak, or is left out. */
function drawNames(context: Context, { lens, peaks, chosen }: Picture, ink: string): Label[] {
  const taken: (Label & { name: string })[] = [];
  for (const peak of peaks) {
    const { x, y } = project(lens, peak);
    const name = peak.name.slice(0, 40);
    if (x < 0 || x > lens.width) continue;
    context.font = `600 12px ${FONT}`;
    const half = context.measureText(name).width / 2 + 6;
    const isFree = (row: number) =>
      taken.every((other) => {
        const apart = Math.abs(other.x - x);
        const crossed = other.y > row ? apart < other.half : apart < half;
        return !crossed && other.name !== name && (apart > half + other.half || Math.abs(other.y - row) > 16);
      });
    const row = [26, 46, 66].map((lift) => y - lift).find(isFree);
    if (row === undefined) continue;
    taken.push({ x, y: row, half, name });
    Object.assign(context, { fillStyle: ink }).fillRect(x - 0.3, row + 5, 0.6, y - row - 7);
    write(context, name, x, row, ink);
  }
  if (!chosen) return taken;
  const { x, y } = project(lens, chosen);
  drawDisc(context, lens, chosen, 0, '#d6246e', '#fff');
  write(context, distanceText(chosen.distance), x, y + 26, '#fff', '600 14px');
  return taken;
}

function drawCompass(context: Context, lens: Lens): void {
  const step = lens.scale > 30 ? 5 : lens.scale > 4 ? 15 : 45;
  const y = lens.height - COMPASS_LIFT;
  for (let azimuth = 0; azimuth < 360; azimuth += step) {
    const name = azimuth % 45 === 0 && COMPASS[azimuth / 45];
    const { x } = project(lens, { azimuth, altitude: 0 });
    write(context, name || `${azimuth}°`, x, y, name ? '#fff' : 'rgb(255 255 255 / 0.7)', name ? '600 15px' : '11px');
  }
}
