/** Files of trees, and the foliage of all trees. */

import { batch, computed, signal } from '@preact/signals';
import { openElevation, withTrees, type BuiltUp, type Terrain } from 'shadecast';
import { OwnedState } from '../../kit/state/owned';
import type { Files } from '../../kit/state/parts';
import { reused } from './reuse';
import { things } from './things';

/** GeoJSON, or a raster of heights above the ground and then its sidecars. */
export const treeFiles = signal<Files[]>([]);

const ofTrees = new OwnedState();

/** It holds for all trees. Without days of its own, `leaves` follows the hemisphere. */
export const foliage = {
  trunk: ofTrees.signal(0.25),
  transmission: ofTrees.signal<[inLeaf: number, bare: number]>([0.03, 0.5]),
  leaves: ofTrees.signal<[from: string, to: string] | null>(null),
};

export const foliageOptions = () => ({
  trunk: foliage.trunk.value,
  transmission: foliage.transmission.value,
  leaves: foliage.leaves.value ?? undefined,
});

const canopies = new WeakMap<File, Promise<Terrain>>();

export function plant(ground: Terrain, files: Files, options: ReturnType<typeof foliageOptions>): Promise<BuiltUp> {
  const [file] = files;
  return reused(file, ground, options, async () => {
    if (/\.(geo)?jsonl?$/i.test(file.name)) return withTrees(ground, file, options);
    if (!canopies.has(file)) canopies.set(file, openElevation(files, { canopy: true }));
    const canopy = await canopies.get(file)!;
    return { ...(await withTrees(ground, canopy, options)), bounds: canopy.info.bounds };
  });
}

export const hasTrees = computed(
  () => treeFiles.value.length > 0 || things.value.some(({ properties }) => properties.kind === 'tree'),
);

/** Removes trees with `remove`. The foliage has no controls without trees, so it ends with the last of them. */
export function removingTrees(remove: () => void): void {
  batch(() => {
    remove();
    if (!hasTrees.value) ofTrees.forget();
  });
}
