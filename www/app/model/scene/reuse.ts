import type { Terrain } from 'shadecast';

const last = new WeakMap<object, { ground: Terrain; options: string; result: Promise<unknown> }>();

/**
 * What `make` gave the last time, if `layer` lies on the same ground with the same options. So a change to the top of
 * a stack reads no file again, and keeps the tiles of what lies beneath.
 */
export function reused<Result>(
  layer: object,
  ground: Terrain,
  options: object,
  make: () => Result | Promise<Result>,
): Promise<Result> {
  const known = last.get(layer);
  if (known?.ground === ground && known.options === JSON.stringify(options)) return known.result as Promise<Result>;
  const result = Promise.resolve().then(make);
  last.set(layer, { ground, options: JSON.stringify(options), result });
  result.catch(() => last.get(layer)?.result === result && last.delete(layer));
  return result;
}
