/** The least and the greatest of the finite numbers, or 0 and 1 if there are none. */
export function extent(numbers: ArrayLike<number>): [number, number] {
  let [least, greatest] = [Infinity, -Infinity];
  for (let i = 0; i < numbers.length; i++) {
    if (!Number.isFinite(numbers[i])) continue;
    least = Math.min(least, numbers[i]!);
    greatest = Math.max(greatest, numbers[i]!);
  }
  return least <= greatest ? [least, greatest] : [0, 1];
}
