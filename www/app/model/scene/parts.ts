/** How the scene's layers are stored. The names are public; see docs/reference/scenes.md. */

import { readWeather } from 'shadecast';
import { lens } from '../../kit/state/lens';
import {
  isFlag,
  isText,
  like,
  listed,
  listOf,
  oneOf,
  orNull,
  settingsAlone,
  within,
  type Choices,
  type Part,
} from '../../kit/state/parts';
import { basemapHeight, buildingFileOf, buildingFiles, useBasemapBuildings, type BuildingFile } from './buildings';
import { modelOf, models, type ModelFile } from './models';
import { MAX_HEIGHT } from './planned';
import { RASTER_KINDS, rasterOf, rasters, under, type Raster } from './rasters';
import { foliage, treeFiles, useWorldCanopy } from './trees';
import { vectorChoices, vectorFile } from './vectors';
import { weather } from './weather';

const rasterChoices = ({ kind, crs, feet, metres }: Raster): Choices => ({
  holds: [kind, oneOf(Object.keys(RASTER_KINDS))],
  crs: [crs, isText],
  feet: [feet, isFlag],
  metres: [metres, isFlag],
});

const buildingChoices = ({ file, defaultHeight, heightField }: BuildingFile): Choices => ({
  ...vectorChoices(file),
  defaultHeight: [defaultHeight, orNull(within(0, MAX_HEIGHT))],
  heightField: [heightField, isText],
});

/** A stored `untaggedHeight` of the basemap's own 5 m means that none was given, unless `untaggedIsGiven` follows. */
const PLACEHOLDER = 5;
const basemapHeightChoices: Choices = {
  untaggedHeight: [
    lens<unknown>(
      () => basemapHeight.value ?? PLACEHOLDER,
      (height) => (basemapHeight.value = height === PLACEHOLDER ? null : (height as number)),
    ),
    within(1, MAX_HEIGHT),
  ],
  untaggedIsGiven: [
    lens<unknown>(
      () => basemapHeight.value === PLACEHOLDER || undefined,
      () => (basemapHeight.value ??= PLACEHOLDER),
    ),
    oneOf([true]),
  ],
};

const modelChoices = ({ crs, ownPlace, windows, lng, lat, turn, raise, scale, up, existing }: ModelFile): Choices => ({
  crs: [crs, isText],
  ownPlace: [ownPlace, isFlag],
  windows: [windows, isFlag],
  lng: [lng, within(-180, 180)],
  lat: [lat, within(-90, 90)],
  turn: [turn, within(-360, 360)],
  raise: [raise, within(-1000, 1000)],
  scale: [scale, orNull(within(1e-6, 1000))],
  up: [up, oneOf(['y', 'z'])],
  existing: [existing, isFlag],
});

const weatherPart: Part = {
  single: true,
  layers: () => (weather.value ? [{ files: [weather.value.file], settings: {} }] : []),
  async prepare([layer], options) {
    const file = layer?.files[0];
    const shown = weather.peek();
    const opened = !file ? null : shown?.file === file ? shown : { file, weather: await readWeather(file, options) };
    return () => void (weather.value = opened);
  },
};

/** By the `kind` of their layers. */
export const SCENE_PARTS = {
  elevation: listed(rasters, ({ files }) => files, rasterOf, rasterChoices),
  buildings: listed(
    buildingFiles,
    ({ file }) => vectorFile(file).files,
    (files) => buildingFileOf(vectorFile(...files).files[0]),
    buildingChoices,
  ),
  shade: settingsAlone({
    under: [under, oneOf(['top', 'ground'])],
    basemapBuildings: [useBasemapBuildings, isFlag],
    ...basemapHeightChoices,
    worldCanopy: [useWorldCanopy, isFlag],
  }),
  weather: weatherPart,
  trees: listed(
    treeFiles,
    (files) => files,
    (files) => files,
    (files) => vectorChoices(...files),
  ),
  foliage: settingsAlone({
    trunk: [foliage.trunk, within(0, 0.95)],
    transmission: [foliage.transmission, listOf(within(0, 1), 2)],
    leaves: [foliage.leaves, orNull(listOf(like(/^\d\d-\d\d$/), 2))],
  }),
  model: listed(models, ({ files }) => files, modelOf, modelChoices),
} satisfies Record<string, Part>;
