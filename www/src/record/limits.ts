import type { Format } from './encoder.js';

/** What the recorder accepts. Sides are in pixels. */
export const LIMITS = { minSide: 64, maxSide: 4096, maxGifSide: 1280, maxFps: 60, maxGifFps: 50, maxFrames: 7200 };

export function checkSize(width: number, height: number, maxSide = LIMITS.maxSide): void {
  if (![width, height].every((side) => Number.isInteger(side) && side >= LIMITS.minSide && side <= maxSide)) {
    throw new RangeError(
      `Width and height must be whole numbers from ${LIMITS.minSide} to ${maxSide}, not ${width} × ${height}.`,
    );
  }
}

export function checkFilm(format: Format, width: number, height: number, fps: number, times: readonly Date[]): void {
  if (!['mp4', 'webm', 'gif'].includes(format)) {
    throw new RangeError(`The format must be mp4, webm or gif, not "${format}".`);
  }
  const gif = format === 'gif';
  checkSize(width, height, gif ? LIMITS.maxGifSide : LIMITS.maxSide);
  if (!gif && (width % 2 || height % 2)) {
    throw new RangeError(`Video needs an even width and height, not ${width} × ${height}.`);
  }
  const maxFps = gif ? LIMITS.maxGifFps : LIMITS.maxFps;
  if (!(fps >= 1 && fps <= maxFps)) {
    throw new RangeError(`The frame rate of ${format.toUpperCase()} must be from 1 to ${maxFps}, not ${fps}.`);
  }
  if (times.length < 1 || times.length > LIMITS.maxFrames) {
    throw new RangeError(`A film has from 1 to ${LIMITS.maxFrames} frames, not ${times.length}.`);
  }
  const invalid = times.findIndex((time) => Number.isNaN(time.getTime()));
  if (invalid >= 0) throw new RangeError(`The time of frame ${invalid + 1} is not a valid date.`);
}
