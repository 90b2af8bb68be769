/** What the person marks on the map besides buildings: trees, changes to what stands, and what a study is about. */

import { computed, signal } from '@preact/signals';
import type { Position } from '../../kit/map/position';

type Range = [min: number, max: number];

export interface Kind {
  title: string;
  /** Its numbers. Those that are listed under `optional` may be absent. */
  numbers?: Record<string, Range>;
  optional?: string[];
  geometries: string[];
}

const STEP: Range = [-5000, 5000];

/** The format is public; see docs/reference/scenes.md. */
export const KINDS = {
  tree: {
    title: 'Tree',
    numbers: { height: [0.5, 150], diameter: [0.5, 80] },
    optional: ['diameter'],
    geometries: ['Point', 'Polygon'],
  },
  remove: { title: 'Change', geometries: ['Point', 'Polygon'] },
  lower: { title: 'Change', numbers: { height: [0, 1000] }, geometries: ['Point', 'Polygon'] },
  height: { title: 'Real height', numbers: { height: [0, 1000] }, geometries: ['Point'] },
  move: { title: 'Change', numbers: { east: STEP, north: STEP }, geometries: ['Point', 'Polygon'] },
  window: { title: 'Window', numbers: { height: [0, 1000], facing: [0, 360] }, geometries: ['Point'] },
  garden: { title: 'Garden', geometries: ['Polygon'] },
  roof: {
    title: 'Roof',
    numbers: { tilt: [0, 90], azimuth: [0, 360], kwp: [0, 100_000] },
    optional: ['tilt', 'azimuth', 'kwp'],
    geometries: ['Point'],
  },
} satisfies Record<string, Kind>;

export type ThingKind = keyof typeof KINDS;
export type Thing = GeoJSON.Feature<
  GeoJSON.Point | GeoJSON.Polygon,
  { kind: ThingKind; name: string; existing?: boolean } & Record<string, unknown>
>;

export const things = signal<Thing[]>([]);

export const isChange = ({ properties: { kind } }: Thing) => ['remove', 'lower', 'move'].includes(kind);
export const isRealHeight = ({ properties: { kind } }: Thing) => kind === 'height';
export const isStudied = ({ properties: { kind } }: Thing) => ['window', 'garden', 'roof'].includes(kind);

/** The things that alter the shade, as JSON. The text stays the same when a window is added or renamed. */
export const shadingThings = computed(() => JSON.stringify(things.value.filter((thing) => !isStudied(thing))));

const within = (value: unknown, [min, max]: Range) => typeof value === 'number' && value >= min && value <= max;
const isPosition = (at: unknown) => Array.isArray(at) && within(at[0], [-180, 180]) && within(at[1], [-90, 90]);
const isRing = (ring: unknown) => Array.isArray(ring) && ring.length >= 4 && ring.every(isPosition);

export function isThing(feature: GeoJSON.Feature): feature is Thing {
  const { kind, name, ...given } = { ...feature.properties } as Record<string, unknown>;
  const geometry = feature.geometry;
  if (typeof kind !== 'string' || !Object.hasOwn(KINDS, kind) || typeof name !== 'string') return false;
  const { numbers = {}, optional = [], geometries }: Kind = KINDS[kind as ThingKind];
  const isSound = ([key, range]: [string, Range]) =>
    within(given[key], range) || (given[key] === undefined && optional.includes(key));
  const { coordinates } = (geometry ?? {}) as { coordinates?: unknown };
  const isPlaced =
    geometry?.type === 'Point'
      ? isPosition(coordinates)
      : Array.isArray(coordinates) && coordinates.length > 0 && coordinates.every(isRing);
  return geometries.includes(geometry?.type) && isPlaced && Object.entries(numbers).every(isSound);
}

/** To the centimetre. */
const rounded = (degrees: number) => Number(degrees.toFixed(7));

export const pointOf = ({ lng, lat }: Position): GeoJSON.Point => ({
  type: 'Point',
  coordinates: [rounded(lng), rounded(lat)],
});

/** Adds a thing, named after its kind with the next free number unless `properties` name it. */
export function addThing(kind: ThingKind, geometry: Thing['geometry'], properties: object = {}): void {
  const { title } = KINDS[kind];
  const taken = things.value.map(({ properties: { name } }) => Number(name.replace(`${title} `, '')) || 0);
  const name = `${title} ${Math.max(0, ...taken) + 1}`;
  things.value = [...things.value, { type: 'Feature', properties: { kind, name, ...properties }, geometry }];
}

export function changeThing(index: number, changes: object): void {
  const thing = things.value[index]!;
  things.value = things.value.with(index, { ...thing, properties: { ...thing.properties, ...changes } });
}

export function removeThing(thing: Thing): void {
  things.value = things.value.filter((other) => other !== thing);
}

/** Replaces the things. Equal ones are left as they are, so that nothing is shaded anew. */
export function setThings(shown: Thing[]): void {
  if (JSON.stringify(shown) !== JSON.stringify(things.peek())) things.value = shown;
}
