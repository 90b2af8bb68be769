/** `count` instants at equal steps, the first at `from` and the last at `to`. */
export function evenlySpaced(from: Date, to: Date, count: number): Date[] {
  const step = (to.getTime() - from.getTime()) / Math.max(count - 1, 1);
  return Array.from({ length: count }, (_, index) => new Date(from.getTime() + index * step));
}
