/** Places that are given in a model's own coordinates. */

import type { Cancellable } from '../core/work.js';
import { run } from '../threads/run.js';

/** One point, or a column of each, in the unit and the axes of the model's file. */
export interface ModelPoint<Numbers = number> {
  x: Numbers;
  y: Numbers;
  z: Numbers;
  /** Degrees clockwise from the model's north: its y or, where that is up, its negative z. NaN faces no way. */
  facing?: Numbers | number;
}

/** Both the position and the options of `surveyPlace` or, as columns, the rows and the options of `sunHours`. */
export interface ModelPlace<Numbers = number> {
  lng: Numbers;
  lat: Numbers;
  height: Numbers;
  heightFrom: 'sea' | 'ground';
  /** Degrees clockwise from true north. */
  facing?: Numbers;
}

/** What `readModel` gives, or the `model` of one of a scene's `layers`. */
type Placed = { frame: string };

/** Where points of a placed model lie on the earth. */
export function inModel(model: Placed, point: ModelPoint, options?: Cancellable): Promise<ModelPlace>;
export function inModel(
  model: Placed,
  points: ModelPoint<ArrayLike<number>>,
  options?: Cancellable,
): Promise<ModelPlace<Float64Array>>;
export async function inModel(
  model: Placed,
  given: ModelPoint<ArrayLike<number> | number>,
  { signal }: Cancellable = {},
): Promise<ModelPlace<Float64Array | number>> {
  if (!model?.frame) throw new TypeError("Give the model that readModel gives, or that of one of a scene's layers.");
  const count = typeof given.x === 'object' ? given.x.length : 1;
  function column(name: keyof ModelPoint, numbers = given[name]) {
    if (numbers === undefined) throw new TypeError(`A point of a model needs its ${name}.`);
    const all = typeof numbers === 'object' ? Float64Array.from(numbers) : new Float64Array(count).fill(numbers);
    if (all.length !== count) throw new RangeError(`There are ${count} of x but ${all.length} of ${name}.`);
    return all;
  }
  const points = { x: column('x'), y: column('y'), z: column('z'), facing: column('facing', given.facing ?? NaN) };
  const found = await run('placesInModel', { frame: model.frame, points }, { signal });
  const shaped = (numbers: Float64Array) => (typeof given.x === 'object' ? numbers : numbers[0]!);
  return {
    lng: shaped(found.positions.lng),
    lat: shaped(found.positions.lat),
    height: shaped(found.height),
    heightFrom: found.isFromSea ? 'sea' : 'ground',
    facing: found.facing.every(Number.isNaN) ? undefined : shaped(found.facing),
  };
}
