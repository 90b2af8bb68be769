/** The town's part of a scene. `shadecast study` reads the same names; see docs/scenes.md. */

import { computed } from '@preact/signals';
import { NOTHING, type Contents } from '../scene/format';
import {
  between,
  isFlag,
  isText,
  layersOf,
  listed,
  oneOf,
  orNull,
  settingsAlone,
  type Choices,
  type Part,
} from '../scene/parts';
import { foliage, modelOf, models, treeFiles, type ModelFile } from './files';
import { studySettings } from './study';
import { things, type Thing } from './things';

export { isThing } from './things';

const listOf = (test: (item: unknown) => boolean, length?: number) => (value: unknown) =>
  Array.isArray(value) && value.length === (length ?? value.length) && value.every(test);
const like = (pattern: RegExp) => (value: unknown) => typeof value === 'string' && pattern.test(value);

const modelChoices = ({ crs, lng, lat, turn, raise, scale, up, existing }: ModelFile): Choices => ({
  crs: [crs, isText],
  lng: [lng, between(-180, 180)],
  lat: [lat, between(-90, 90)],
  turn: [turn, between(-360, 360)],
  raise: [raise, between(-1000, 1000)],
  scale: [scale, orNull(between(1e-6, 1000))],
  up: [up, oneOf(['y', 'z'])],
  existing: [existing, isFlag],
});

export const PARTS = new Map<string, Part>(
  Object.entries({
    trees: listed(
      treeFiles,
      (files) => files,
      (files) => files,
      () => ({}),
    ),
    foliage: settingsAlone({
      trunk: [foliage.trunk, between(0, 0.95)],
      transmission: [foliage.transmission, listOf(between(0, 1), 2)],
      leaves: [foliage.leaves, orNull(listOf(like(/^\d\d-\d\d$/), 2))],
    }),
    model: listed(models, ({ files }) => files, modelOf, modelChoices),
    study: settingsAlone({
      title: [studySettings.title, isText],
      dates: [studySettings.dates, listOf(like(/^\d{4}-\d\d-\d\d$/))],
      times: [studySettings.times, listOf(like(/^\d\d:\d\d$/))],
    }),
  }),
);

export const work = computed((): Contents => {
  const [features, layers] = [things.value, layersOf(PARTS)];
  return features.length + layers.length > 0 ? { drawn: { type: 'FeatureCollection', features }, layers } : NOTHING;
});

export function showThings(shown: Thing[]): void {
  if (JSON.stringify(shown) !== JSON.stringify(things.peek())) things.value = shown;
}
