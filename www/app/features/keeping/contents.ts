/** The scene that is shown: taking it down, and putting another in its place. */

import { batch, computed, signal } from '@preact/signals';
import type { WorkOptions } from 'shadecast';
import type { Part } from '../../kit/state/parts';
import { buildingIn, featureOf } from '../../model/scene/drawn';
import { planned, setPlanned } from '../../model/scene/planned';
import { isThing, setThings, things } from '../../model/scene/things';
import { NOTHING, type Contents } from './format';

export class ShownScene {
  /** What belongs to the scene but is not shown: things of a later release, and files that could not be read. */
  readonly carried = signal(NOTHING);

  readonly contents = computed((): Contents => {
    const shown = [...this.#parts].flatMap(([kind, part]) => part.layers().map((layer) => ({ kind, ...layer })));
    const isReplaced = (kind: string) => this.isSingle(kind) && shown.some((layer) => layer.kind === kind);
    const { drawn, layers } = this.carried.value;
    return {
      drawn: {
        type: 'FeatureCollection',
        features: [...planned.value.map(featureOf), ...things.value, ...drawn.features],
      },
      layers: [...shown, ...layers.filter(({ kind }) => !isReplaced(kind))],
    };
  });

  /** Whether the person has drawn or opened anything. */
  readonly hasWork = computed(() => {
    const { drawn, layers } = this.contents.value;
    return drawn.features.length > 0 || layers.some(({ files }) => files.length > 0);
  });

  readonly #parts: Map<string, Part>;

  /** `parts` are named by the `kind` of their layers, and are stored in the order given. */
  constructor(parts: Record<string, Part>) {
    this.#parts = new Map(Object.entries(parts));
  }

  /** Whether a scene has at most one layer of a kind. */
  readonly isSingle = (kind: string): boolean => !!this.#parts.get(kind)?.single;

  /** Reads a scene's files and changes nothing, so that a failure loses nothing. Gives a function that shows it. */
  async prepare({ drawn, layers }: Contents, options: WorkOptions = {}): Promise<() => void> {
    const ofKind = (kind: string) => layers.filter((layer) => layer.kind === kind);
    const changes = await Promise.all(
      [...this.#parts].map(async ([kind, part]) => part.prepare(ofKind(kind), options)),
    );
    const buildings = drawn.features.map(buildingIn);
    const others = drawn.features.filter((_, index) => !buildings[index]);
    const unknown = {
      drawn: { ...drawn, features: others.filter((feature) => !isThing(feature)) },
      layers: layers.filter(({ kind }) => !this.#parts.has(kind)),
    };
    return () =>
      batch(() => {
        setPlanned(buildings.filter((building) => !!building));
        setThings(others.filter(isThing));
        for (const change of changes) change();
        this.carried.value = unknown;
      });
  }
}

/** A scene in a few words, such as "2 drawn things, peaks.csv". */
export function summaryOf({ drawn: { features }, layers }: Contents): string {
  const drawings =
    features.length > 0 ? [`${features.length} drawn ${features.length === 1 ? 'thing' : 'things'}`] : [];
  const names = [...drawings, ...layers.flatMap(({ files }) => files[0]?.name ?? [])];
  return names.slice(0, 3).join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : '');
}
