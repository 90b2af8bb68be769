/** Files of trees, and the foliage of all trees. */

import { batch, computed, signal } from '@preact/signals';
import type { SceneLayer } from 'shadecast';
import { OwnedState } from '../../kit/state/owned';
import type { Files } from '../../kit/state/parts';
import { VECTORS } from '../../kit/text/names';
import { isCloud, rasters } from './rasters';
import { things } from './things';
import { vectorSource } from './vectors';

/** A file of features or a raster of heights above the ground, and then its sidecars. */
export const treeFiles = signal<Files[]>([]);

export const useWorldCanopy = signal(false);

const ofTrees = new OwnedState();

/** It holds for all trees. Without days of its own, `leaves` follows the hemisphere. */
export const foliage = {
  trunk: ofTrees.signal(0.25),
  transmission: ofTrees.signal<[inLeaf: number, bare: number]>([0.03, 0.5]),
  leaves: ofTrees.signal<[from: string, to: string] | null>(null),
};

export const foliageSpec = () => ({
  trunk: foliage.trunk.value,
  transmission: foliage.transmission.value,
  leaves: foliage.leaves.value ?? undefined,
});

export const treesLayer = (files: Files): SceneLayer =>
  /jsonl?$/i.test(files[0].name) || VECTORS.test(files[0].name)
    ? { kind: 'trees', ...vectorSource(...files) }
    : { kind: 'canopy', source: files };

export const hasTrees = computed(
  () =>
    treeFiles.value.length > 0 ||
    useWorldCanopy.value ||
    rasters.value.some(isCloud) ||
    things.value.some(({ properties }) => properties.kind === 'tree'),
);

/** Removes trees with `remove`. The foliage has no controls without trees, so it ends with the last of them. */
export function removingTrees(remove: () => void): void {
  batch(() => {
    remove();
    if (!hasTrees.value) ofTrees.forget();
  });
}
