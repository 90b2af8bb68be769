/** Buildings that the person draws. */

import { batch, computed, signal, type Signal } from '@preact/signals';
import type { Corner } from '../../kit/map/position';

export interface Planned {
  /** The number in a name stays when other buildings are removed. */
  name: Signal<string>;
  height: Signal<number>;
  /** The first corner is not repeated at the end. */
  corners: Corner[];
  more: Signal<More>;
}

/** Further properties of a drawn building's feature. A property with its usual value is left out. */
export interface More {
  /** The metres of its height that are a pitched roof. */
  roof_rise?: number;
  /** The ridge's azimuth, if it does not run along the longest wall. */
  ridge?: number;
  /** The metres of open space beneath it. */
  min_height?: number;
  /** The building stands already. If not, it is part of the proposal. */
  existing?: true;
}

const FIRST_HEIGHT = 15;
export const MAX_HEIGHT = 1000;
export const LONGEST_NAME = 60;
/** Corners are whole numbers of this part of a degree, 1 cm at most, so that a link holds them exactly. */
export const STEPS_PER_DEGREE = 1e7;

export const planned = signal<Planned[]>([]);

export const plannedOf = (name: string, height: number, corners: Corner[], more: More = {}): Planned => ({
  name: signal(name),
  height: signal(height),
  corners,
  more: signal(more),
});

export const polygonOf = ({ corners }: Planned): GeoJSON.Polygon => ({
  type: 'Polygon',
  coordinates: [[...corners, corners[0]!]],
});

/** The drawn buildings as GeoJSON. Their names are left out, so that renaming one shades nothing anew. */
export const plannedFeatures = computed(() =>
  planned.value.map((building): GeoJSON.Feature => ({
    type: 'Feature',
    geometry: polygonOf(building),
    properties: { kind: 'building', height: building.height.value, ...building.more.value },
  })),
);

/** Adds a building of the usual height, named with the next free number. */
export function addPlanned(corners: Corner[]): Planned {
  const numbers = planned.value.map(({ name }) => Number(/^Planned building (\d+)$/.exec(name.value)?.[1] ?? 0));
  const building = plannedOf(`Planned building ${Math.max(0, ...numbers) + 1}`, FIRST_HEIGHT, corners);
  planned.value = [...planned.value, building];
  return building;
}

export function removePlanned(building: Planned): void {
  planned.value = planned.value.filter((other) => other !== building);
}

const outlineOf = ({ corners }: Planned) => String(corners);

/**
 * Replaces the buildings. A building that is there already stays the same object, and takes the new name and height.
 */
export function setPlanned(buildings: Planned[]): void {
  const before = planned.peek();
  const unused = new Map(before.map((building) => [outlineOf(building), building]));
  batch(() => {
    const after = buildings.map((building) => {
      const same = unused.get(outlineOf(building));
      unused.delete(outlineOf(building));
      if (same) {
        same.name.value = building.name.peek();
        same.height.value = building.height.peek();
      }
      if (same && JSON.stringify(same.more) !== JSON.stringify(building.more)) same.more.value = building.more.peek();
      return same ?? building;
    });
    if (after.length !== before.length || after.some((building, at) => building !== before[at])) planned.value = after;
  });
}

/** Adds buildings to those that are there, in place of any with the same outline. */
export function mergePlanned(buildings: Planned[]): void {
  const outlines = new Set(buildings.map(outlineOf));
  setPlanned([...planned.peek().filter((building) => !outlines.has(outlineOf(building))), ...buildings]);
}
