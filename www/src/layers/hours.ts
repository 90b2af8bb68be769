import { timeOf } from '../core/sun.js';

/** A stretch of time over which to add up direct sun. */
export interface HoursPeriod {
  from: Date;
  /** At most 366 days after `from`. */
  to: Date;
  /** Each step is judged at its middle. By default 4 minutes, or longer so that there are about 1,500 steps. */
  stepMinutes?: number;
}

/** What the colours of the hours mode stand for. */
export interface HoursScale {
  /** The hours of the last colour. The first is 0, and the others are evenly spaced. */
  max: number;
  colors: string[];
}

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const MAX_STEPS = 150_000;

/** A period in milliseconds. Without a step, the module chooses one. */
export type Steps = [from: number, to: number, step?: number];

export function checkPeriod({ from, to, stepMinutes }: HoursPeriod): Steps {
  const [start, end] = [timeOf(from), timeOf(to)];
  // The hour to spare is for a change of the clocks.
  if (!(end > start && end - start <= 366 * DAY + 60 * MINUTE)) {
    throw new RangeError('A period must end after it starts, and last a year at most.');
  }
  if (stepMinutes === undefined) return [start, end];
  const step = stepMinutes * MINUTE;
  if (!(step >= MINUTE / 2 && (end - start) / step <= MAX_STEPS)) {
    throw new RangeError(
      `stepMinutes must be at least 0.5 and make at most ${MAX_STEPS} steps, but is ${stepMinutes}.`,
    );
  }
  return [start, end, step];
}

/** Finds how many suns a frame can add up while the page stays live, from the time between frames. */
export class StepsPerFrame {
  #steps = 1;
  #lastFrame = -Infinity;

  next(): number {
    const now = performance.now();
    const interval = now - this.#lastFrame;
    this.#lastFrame = now;
    this.#steps = interval < 34 ? Math.min(this.#steps + 1, 48) : Math.ceil(this.#steps / 2);
    return this.#steps;
  }

  reset(): void {
    this.#steps = 1;
  }
}
