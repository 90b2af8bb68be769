/** Buildings that the person draws. */

import { batch, computed, effect, signal, type Signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { showGeoJson } from '../map/style';
import { panel, showing, tool, toolUse, wallsShown, wrapped, type Position } from '../state/store';

export type Corner = [lng: number, lat: number];

export interface Planned {
  /** It stays when others are removed. */
  name: Signal<string>;
  height: Signal<number>;
  /** Without the first again at the end. */
  corners: Corner[];
  more: Signal<More>;
}

/** Further properties of its feature. The usual ones are absent. */
export interface More {
  /** The metres of its height that are a pitched roof. */
  roof_rise?: number;
  /** The ridge's azimuth, if it does not run along the longest wall. */
  ridge?: number;
  /** Otherwise it is part of the proposal. */
  existing?: true;
}

const FIRST_HEIGHT = 15;
export const MAX_HEIGHT = 1000;
export const LONGEST_NAME = 60;
/** Corners are whole numbers of this part of a degree, 1 cm at most, so that a link holds them exactly. */
export const STEPS_PER_DEGREE = 1e7;

export const planned = signal<Planned[]>([]);
/** The one whose panel is open. */
export const edited = signal<Planned | null>(null);
/** Of the building that is being drawn. */
export const corners = signal<Corner[]>([]);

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

/** Without their names, which cast no shade. */
export const plannedFeatures = computed(() =>
  planned.value.map((building) =>
    feature(polygonOf(building), { kind: 'building', height: building.height.value, ...building.more.value }),
  ),
);

function feature(geometry: GeoJSON.Geometry, properties = {}): GeoJSON.Feature {
  return { type: 'Feature', geometry, properties };
}

/** A click on the map while drawing. On the first corner it closes the outline, and on the last it does nothing. */
export function addCorner(map: MapLibreMap, { lng, lat }: Position): void {
  const reach = matchMedia('(pointer: coarse)').matches ? 16 : 7;
  const isOn = (corner: Corner | undefined, pixels: number) =>
    corner && map.project(corner).dist(map.project([lng, lat])) <= pixels;
  if (corners.value.length >= 3 && isOn(corners.value[0], reach)) return finishBuilding();
  if (!isOn(corners.value.at(-1), 2)) corners.value = [...corners.value, [lng, lat]];
}

export function undoCorner(): void {
  corners.value = corners.value.slice(0, -1);
}

export function finishBuilding(): void {
  const numbers = planned.value.map(({ name }) => Number(/^Planned building (\d+)$/.exec(name.value)?.[1] ?? 0));
  const rounded = (degrees: number) => Math.round(degrees * STEPS_PER_DEGREE) / STEPS_PER_DEGREE;
  const outline = corners.value.map(([lng, lat]): Corner => [rounded(wrapped(lng)), rounded(lat)]);
  if (toolUse.value?.outline) return toolUse.value.outline(outline);
  const building = plannedOf(`Planned building ${Math.max(0, ...numbers) + 1}`, FIRST_HEIGHT, outline);
  batch(() => {
    planned.value = [...planned.value, building];
    [edited.value, tool.value, panel.value] = [building, null, 'building'];
    // It would not show on the map of before.
    if (showing.value === 'before') showing.value = 'after';
  });
}

export function removePlanned(building: Planned): void {
  planned.value = planned.value.filter((other) => other !== building);
}

const outlineOf = ({ corners }: Planned) => String(corners);

/** Replaces the buildings. One that is there already stays the same object, and takes the new name and height. */
export function setPlanned(buildings: Planned[]): void {
  const before = planned.peek();
  const unused = new Map(before.map((building) => [outlineOf(building), building]));
  batch(() => {
    const after = buildings.map((building) => {
      const same = unused.get(outlineOf(building));
      unused.delete(outlineOf(building));
      if (same) [same.name.value, same.height.value] = [building.name.peek(), building.height.peek()];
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

function onKey(event: KeyboardEvent): void {
  const undoes =
    event.key === 'Backspace' || event.key === 'Delete' || (event.key === 'z' && (event.ctrlKey || event.metaKey));
  if (tool.value === 'building' && undoes && !(event.target as Element).matches('input, textarea')) undoCorner();
}

export function followPlanned(map: MapLibreMap): void {
  effect(() => {
    const drawing = tool.value === 'building';
    corners.value = [];
    map.doubleClickZoom[drawing ? 'disable' : 'enable']();
  });
  addEventListener('keydown', onKey);
  const outlines = computed(() => {
    const coordinates = corners.value;
    const closes = (index: number) => index === 0 && coordinates.length >= 3;
    const points = coordinates.map((at, index) =>
      feature({ type: 'Point', coordinates: at }, { radius: closes(index) ? 7 : 4 }),
    );
    const line = coordinates.length > 1 ? [feature({ type: 'LineString', coordinates })] : [];
    // An outline on the ground would show through the walls.
    return [...(wallsShown.value ? [] : plannedFeatures.value), ...line, ...points];
  });
  showGeoJson(map, 'planned', outlines, [
    { type: 'fill', filter: ['has', 'height'], paint: { 'fill-color': '#e8402a', 'fill-opacity': 0.15 } },
    { type: 'line', paint: { 'line-color': '#e8402a', 'line-width': 2 } },
    {
      type: 'circle',
      filter: ['has', 'radius'],
      paint: {
        'circle-radius': ['get', 'radius'],
        'circle-color': '#fff',
        'circle-stroke-color': '#e8402a',
        'circle-stroke-width': 2,
      },
    },
  ]);
}
