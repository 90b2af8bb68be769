/** What a scene is made of. To keep a new kind of thing, or a new setting, add it here and to docs/scenes.md. */

import type { Signal } from '@preact/signals';
import { readPoints, readWeather, type WorkOptions } from 'shadecast';
import * as markers from '../markers/state';
import { weather } from '../place/weather';
import * as route from '../route/route';
import { useBasemapBuildings } from '../surface/basemap-buildings';
import { basemapHeight, buildingFileOf, buildingFiles, type BuildingFile } from '../surface/buildings';
import { MAX_HEIGHT } from '../surface/planned';
import { RASTER_KINDS, rasterOf, rasters, under, type Raster } from '../surface/rasters';
import { lens } from '../ui/lens';
import type { Layer, Settings } from './format';

export type OwnLayer = Omit<Layer, 'kind'>;

export interface Part {
  /** Whether a scene has one such layer at most. */
  single?: boolean;
  /** What it shows now. */
  layers(): OwnLayer[];
  /** Reads what must be read, and changes nothing. Gives a function that shows these layers instead of its own. */
  prepare(layers: OwnLayer[], options: WorkOptions): (() => void) | Promise<() => void>;
}

/** Signals by the names under which they are stored, each with a test for a stored value. */
export type Choices = Record<string, [Signal<unknown>, (value: unknown) => boolean]>;

export const isText = (value: unknown) => typeof value === 'string';
export const isFlag = (value: unknown) => typeof value === 'boolean';
export const between = (min: number, max: number) => (value: unknown) =>
  typeof value === 'number' && value >= min && value <= max;
export const orNull = (test: (item: unknown) => boolean) => (value: unknown) => value === null || test(value);
export const oneOf = (options: unknown[]) => (value: unknown) => options.includes(value);

const settingsOf = (choices: Choices): Settings =>
  Object.fromEntries(Object.entries(choices).map(([name, [choice]]) => [name, choice.value]));

/** A setting that is absent, or makes no sense, leaves its signal as it is. */
function apply(choices: Choices, settings: Settings = {}): void {
  for (const [name, [choice, isSound]] of Object.entries(choices)) {
    if (isSound(settings[name])) choice.value = settings[name];
  }
}

/** A part with a layer for each item of a list. An item that is there already is kept, with what it has read. */
export function listed<Item>(
  list: Signal<Item[]>,
  filesOf: (item: Item) => File[],
  itemOf: (files: [File, ...File[]]) => Item,
  choicesOf: (item: Item) => Choices,
): Part {
  function open({ files: [file, ...others], settings }: OwnLayer) {
    if (!file) return [];
    const item = list.peek().find((item) => filesOf(item)[0] === file) ?? itemOf([file, ...others]);
    apply(choicesOf(item), settings);
    return [item];
  }
  return {
    layers: () => list.value.map((item) => ({ files: filesOf(item), settings: settingsOf(choicesOf(item)) })),
    prepare: (layers) => () => {
      const items = layers.flatMap(open);
      if (items.length !== list.peek().length || items.some((item, at) => item !== list.peek()[at])) list.value = items;
    },
  };
}

const rasterChoices = ({ kind, crs, feet, metres }: Raster): Choices => ({
  holds: [kind, oneOf(Object.keys(RASTER_KINDS))],
  crs: [crs, isText],
  feet: [feet, isFlag],
  metres: [metres, isFlag],
});

const buildingChoices = ({ defaultHeight, heightField }: BuildingFile): Choices => ({
  defaultHeight: [defaultHeight, orNull(between(0, MAX_HEIGHT))],
  heightField: [heightField, isText],
});

function markerChoices(columns: string[]): Choices {
  const isColumn = oneOf(['', ...columns]);
  return {
    filter: [markers.filter, oneOf(['all', 'sun', 'shade'])],
    category: [markers.styleBy.category, isColumn],
    color: [markers.styleBy.color, isColumn],
    size: [markers.styleBy.size, isColumn],
    altitude: [markers.altitudeColumn, isColumn],
    height: [markers.markerHeight, between(0, markers.MAX_HEIGHT)],
    period: [markers.hoursPeriod, oneOf(Object.keys(markers.HOURS_PERIODS))],
    measure: [markers.hoursMeasure, oneOf(Object.keys(markers.HOURS_MEASURES))],
    zoom: [markers.chosenZoom, (zoom) => zoom === null || (Number.isInteger(zoom) && between(0, 22)(zoom))],
  };
}

const markersPart: Part = {
  single: true,
  layers() {
    const { file, reading, table } = markers.points.value ?? {};
    return file && table ? [{ files: [file], settings: { reading, ...settingsOf(markerChoices(table.columns)) } }] : [];
  },
  async prepare([layer], options) {
    const [file, shown] = [layer?.files[0], markers.points.peek()];
    if (!layer || !file) return () => markers.showPoints(null);
    const reading = (layer.settings.reading ?? {}) as markers.Reading;
    const isShown = shown?.file === file && JSON.stringify(shown.reading) === JSON.stringify(reading);
    const table = isShown ? shown.table : await readPoints(file, { ...reading, ...options });
    return () => {
      if (!isShown) markers.showPoints({ file, reading, table });
      apply(markerChoices(table.columns), layer.settings);
    };
  },
};

const routeChoices: Choices = {
  timing: [route.timing, oneOf(['own', 'pace'])],
  speed: [route.speed, between(route.SPEEDS.min, route.SPEEDS.max)],
  climb: [route.climb, between(route.CLIMBS.min, route.CLIMBS.max)],
};

const routePart: Part = {
  single: true,
  layers: () => (route.routeFile.value ? [{ files: [route.routeFile.value], settings: settingsOf(routeChoices) }] : []),
  prepare:
    ([layer]) =>
    () => {
      route.showRoute(layer?.files[0] ?? null);
      apply(routeChoices, layer?.settings);
    },
};

const weatherPart: Part = {
  single: true,
  layers: () => (weather.value ? [{ files: [weather.value.file], settings: {} }] : []),
  async prepare([layer], options) {
    const [file, shown] = [layer?.files[0], weather.peek()];
    const opened = !file ? null : shown?.file === file ? shown : { file, weather: await readWeather(file, options) };
    return () => void (weather.value = opened);
  },
};

/** A part without files. It has a layer only while one of its choices is not the usual one. */
export function settingsAlone(choices: Choices): Part {
  const usual = settingsOf(choices);
  return {
    single: true,
    layers: () =>
      [{ files: [], settings: settingsOf(choices) }].filter(
        ({ settings }) => JSON.stringify(settings) !== JSON.stringify(usual),
      ),
    prepare:
      ([layer]) =>
      () =>
        apply(choices, { ...usual, ...layer?.settings }),
  };
}

export const layersOf = (parts: Map<string, Part>): Layer[] =>
  [...parts].flatMap(([kind, part]) => part.layers().map((layer) => ({ kind, ...layer })));

/** A stored `untaggedHeight` of the basemap's own 5 m means that none was given, unless `untaggedIsGiven` follows. */
const PLACEHOLDER = 5;
const basemapHeightChoices: Choices = {
  untaggedHeight: [
    lens<unknown>(
      () => basemapHeight.value ?? PLACEHOLDER,
      (height) => (basemapHeight.value = height === PLACEHOLDER ? null : (height as number)),
    ),
    between(1, MAX_HEIGHT),
  ],
  untaggedIsGiven: [
    lens<unknown>(
      () => basemapHeight.value === PLACEHOLDER || undefined,
      () => (basemapHeight.value ??= PLACEHOLDER),
    ),
    oneOf([true]),
  ],
};

/** By the `kind` of their layers. Those of the town are in `town/parts.ts`. */
export const PARTS = new Map<string, Part>(
  Object.entries({
    elevation: listed(rasters, ({ files }) => files, rasterOf, rasterChoices),
    buildings: listed(
      buildingFiles,
      ({ file }) => [file],
      ([file]) => buildingFileOf(file),
      buildingChoices,
    ),
    markers: markersPart,
    route: routePart,
    shade: settingsAlone({
      under: [under, oneOf(['top', 'ground'])],
      basemapBuildings: [useBasemapBuildings, isFlag],
      ...basemapHeightChoices,
    }),
    weather: weatherPart,
  }),
);
