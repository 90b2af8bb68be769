/** The scene that is shown: taking it down, and putting another in its place. */

import { batch, computed, signal } from '@preact/signals';
import type { WorkOptions } from 'shadecast';
import { planned, setPlanned } from '../surface/planned';
import { loadTown, town } from '../town/lazy';
import { buildingIn, featureOf } from './drawn';
import { NOTHING, type Contents } from './format';
import { layersOf, PARTS } from './parts';

/** What belongs to the scene but is not shown: things of a later release, and files that could not be read. */
export const carried = signal(NOTHING);

const partOf = (kind: string) => PARTS.get(kind) ?? town.peek()?.PARTS.get(kind);
export const isSingle = (kind: string) => !!partOf(kind)?.single;
/** It does not change when the town's code merely loads. */
const townWork = computed(() => town.value?.work.value ?? NOTHING);

export const contents = computed((): Contents => {
  const own = [...layersOf(PARTS), ...townWork.value.layers];
  const isReplaced = (kind: string) => isSingle(kind) && own.some((layer) => layer.kind === kind);
  return {
    drawn: {
      type: 'FeatureCollection',
      features: [...planned.value.map(featureOf), ...townWork.value.drawn.features, ...carried.value.drawn.features],
    },
    layers: [...own, ...carried.value.layers.filter(({ kind }) => !isReplaced(kind))],
  };
});

/** Whether the person has drawn or opened anything. */
export const hasWork = computed(
  () => contents.value.drawn.features.length > 0 || contents.value.layers.some(({ files }) => files.length > 0),
);

/** Reads a scene's files and changes nothing, so that a failure loses nothing. Gives a function that shows it. */
export async function prepare({ drawn, layers }: Contents, options: WorkOptions = {}): Promise<() => void> {
  const ofKind = (kind: string) => layers.filter((layer) => layer.kind === kind);
  const buildings = drawn.features.map(buildingIn);
  const others = drawn.features.filter((_, index) => !buildings[index]);
  const ofTown = others.length > 0 || layers.some(({ kind }) => !PARTS.has(kind)) ? await loadTown() : town.peek();
  const parts = [...PARTS, ...(ofTown?.PARTS ?? [])];
  const changes = await Promise.all(parts.map(async ([kind, part]) => part.prepare(ofKind(kind), options)));
  const unknown = others.filter((feature) => !ofTown?.isThing(feature));
  const known = buildings.filter((building) => !!building);
  return () =>
    batch(() => {
      setPlanned(known);
      ofTown?.showThings(others.filter(ofTown.isThing));
      for (const change of changes) change();
      carried.value = { drawn: { ...drawn, features: unknown }, layers: layers.filter(({ kind }) => !partOf(kind)) };
    });
}

/** A scene in a few words, such as "2 drawn things, peaks.csv". */
export function summaryOf({ drawn: { features }, layers }: Contents): string {
  const drawings =
    features.length > 0 ? [`${features.length} drawn ${features.length === 1 ? 'thing' : 'things'}`] : [];
  const names = [...drawings, ...layers.flatMap(({ files }) => files[0]?.name ?? [])];
  return names.slice(0, 3).join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : '');
}
