/** Joins two scenes that have each been changed since they were the same, as those of two tabs can be. */

import type { Settings } from '../../kit/state/parts';
import type { Contents, Layer } from './format';

/** What both began with, what the device holds now, and what this tab shows. */
export type Versions<Value> = [base: Value, stored: Value, own: Value];

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
const each = <From, To>(versions: Versions<From>, part: (version: From) => To) => versions.map(part) as Versions<To>;

/** Each setting comes from the side that changed it, and from this tab if both did. */
function mergeSettings([base, stored, own]: Versions<Settings>): Settings {
  const entries = Object.keys({ ...stored, ...own }).map(
    (name) => [name, isSame(own[name], base[name]) ? stored[name] : own[name]] as const,
  );
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

interface ItemRules<Item> {
  /** What makes an item the same one in another version. Items that share it are told apart by their order. */
  identityOf(item: Item): string;
  settingsOf(item: Item): Settings;
  withSettings(item: Item, settings: Settings): Item;
}

/** Keeps what either side added or changed. An item goes if one side removed it and the other left it as it was. */
function mergeLists<Item>(lists: Versions<Item[]>, rules: ItemRules<Item>): Item[] {
  const [base, stored, own] = each(lists, (list) => {
    const seen = new Map<string, number>();
    const keyed = list.map((item) => {
      const identity = rules.identityOf(item);
      seen.set(identity, (seen.get(identity) ?? 0) + 1);
      return [`${seen.get(identity)} ${identity}`, item] as const;
    });
    return new Map(keyed);
  });
  return [...new Set([...stored.keys(), ...own.keys()])].flatMap((key) => {
    const [theirs, mine] = [stored.get(key), own.get(key)];
    const [first, second, third] = [base.get(key), theirs, mine].map((item) => item && rules.settingsOf(item));
    if (isSame(third, first)) return theirs ? [theirs] : [];
    if (isSame(second, first)) return mine ? [mine] : [];
    if (!theirs || !mine) return [(theirs ?? mine)!];
    return [rules.withSettings(mine, mergeSettings([first ?? {}, second!, third!]))];
  });
}

/**
 * `keyOf` gives a file's lasting key. If both sides opened a layer of a kind that `isSingle`, this tab's layer wins.
 */
export function merge(
  scenes: Versions<Contents>,
  keyOf: (file: File) => string,
  isSingle: (kind: string) => boolean,
): Contents {
  const features = mergeLists(
    each(scenes, ({ drawn }) => drawn.features),
    {
      identityOf: ({ geometry }) => JSON.stringify(geometry),
      settingsOf: ({ properties }) => properties ?? {},
      withSettings: (feature, properties) => ({ ...feature, properties }),
    },
  );
  const layers = mergeLists<Layer>(
    each(scenes, ({ layers }) => layers),
    {
      identityOf: ({ kind, files }) => JSON.stringify([kind, files.map(keyOf)]),
      settingsOf: ({ settings }) => settings,
      withSettings: (layer, settings) => ({ ...layer, settings }),
    },
  );
  const counts = (layer: Layer) =>
    !isSingle(layer.kind) || layer === layers.findLast(({ kind }) => kind === layer.kind);
  return { drawn: { type: 'FeatureCollection', features }, layers: layers.filter(counts) };
}
