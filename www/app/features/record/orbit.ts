/** An orbit that keeps the light to the side, where it shows the most form. */

import { orbit, type MapView } from 'shadecast/record';
import { turn } from '../../kit/map/position';
import { HOUR, MINUTE, type Span } from '../../kit/text/calendar';
import { positionAt } from '../../model/question/clock';

/** Under a lower light, in degrees, a valley is nearly black. */
const LOWEST_LIGHT = 4;
const STEP = 2 * MINUTE;

const stepsOf = ({ from, to }: Span) =>
  Array.from({ length: Math.floor((to - from) / STEP) + 1 }, (_, at) => from + at * STEP);

/** A day's light without its dark ends, if anything is left. */
export function brightPart(span: Span): Span {
  const bright = stepsOf(span).filter((time) => positionAt(new Date(time)).altitude >= LOWEST_LIGHT);
  return bright.length > 1 ? { from: bright[0]!, to: bright.at(-1)! } : span;
}

/** Whether the light goes far enough for an orbit, and round once at most. */
export const goesRound = ({ from, to }: Span) => to - from >= 2 * HOUR && to - from <= 25 * HOUR;

/** Views that turn as far as the light does, at an even pace, on the side of it that is nearer to `view`. */
export function orbitBeside(view: MapView, count: number, span: Span): MapView[] {
  const azimuths = stepsOf(span).map((time) => positionAt(new Date(time)).azimuth);
  const way = azimuths.slice(1).reduce((sum, azimuth, at) => sum + turn(azimuths[at]!, azimuth), 0);
  const middle = azimuths[0]! + way / 2;
  return orbit({ ...view, bearing: middle + (turn(middle, view.bearing) < 0 ? -90 : 90) }, count, way);
}
