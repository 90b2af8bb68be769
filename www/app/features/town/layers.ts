/**
 * The town on the map: 3D buildings, the person's marks, what takes the sun, and the difference that a proposal makes.
 */

import { computed, effect } from '@preact/signals';
import { BuildingLayer, type Mark } from 'shadecast/town';
import type { ShadedMap } from '../../kit/map/context';
import { onEachStyle, showGeoJson } from '../../kit/map/style';
import { pin, pinLeftOut } from '../../model/question/pin';
import { models } from '../../model/scene/models';
import { planned } from '../../model/scene/planned';
import { showing } from '../../model/scene/proposal';
import { isChange, isRealHeight, things, type Thing } from '../../model/scene/things';
import { dark } from '../../model/settings/preferences';
import { wallsShown } from '../../model/view/view';
import { followDifference } from './difference';
import { guesses, pointedGuess } from './guesses';
import { followStudyLabels } from './labels';
import { spot } from './pin';
import { pointedTaker, townLayer, townShown } from './shown';

const PROPOSED = '#f4b9a4';
const CHANGED = '#e8402a';
const POINTED = '#ff3d9a';
const STUDIED = '#2f5bea';
const LEAVES = '#3f8a3a';
/** A building whose height is guessed: its outline, and its paint in 3D. */
const GUESSED = '#e09a00';
const GUESSED_PAINT = '#f3d38f';
const DARK = { wall: '#9a9ca6', roof: '#858895', pitchedRoof: '#94756b', crown: '#55784e', trunk: '#5d5148' };

/** A place within an outline of any shape: just inside one of its edges. */
function insideOf(corners: [number, number][]): { lng: number; lat: number } {
  const ends = corners.map((corner, at) => [corner, corners[(at + 1) % corners.length]!] as const);
  const turn = Math.sign(ends.reduce((sum, [from, to]) => sum + (from[0] - to[0]) * (from[1] + to[1]), 0));
  const [[x, y], [toX, toY]] = ends[0]!;
  return { lng: (x + toX) / 2 - 0.02 * turn * (toY - y), lat: (y + toY) / 2 + 0.02 * turn * (toX - x) };
}

/** The guessed buildings that matter to the pin. */
const guessed = computed(() =>
  (guesses.value?.buildings ?? []).map((it) => ({ ...it, color: it === pointedGuess.value ? POINTED : GUESSED })),
);

const marks = computed((): Mark[] => {
  const drawn = planned.value.filter(({ more }) => !more.value.existing).map(({ corners }) => insideOf(corners));
  const placed = models.value
    .filter(({ existing }) => !existing.value)
    .map((it) => ({ lng: it.lng.value, lat: it.lat.value }));
  const proposed = showing.value === 'before' ? [] : [...drawn, ...placed].map((at) => ({ ...at, color: PROPOSED }));
  const { kind, outline = [], position } = pointedTaker.value ?? {};
  const marked = [
    ...guessed.value.map(({ position, color }) => ({ ...position, color: color === GUESSED ? GUESSED_PAINT : color })),
    ...proposed,
  ];
  if (!position || kind === 'terrain' || kind === 'surface') return marked;
  return [...marked, { ...(outline.length > 3 ? insideOf(outline) : position), color: POINTED }];
});

const colorOf = (thing: Thing) => (isChange(thing) ? CHANGED : thing.properties.kind === 'tree' ? LEAVES : STUDIED);

const outlines = computed((): GeoJSON.Feature[] => {
  const feature = (geometry: GeoJSON.Geometry, color: string, width: number): GeoJSON.Feature => ({
    type: 'Feature',
    geometry,
    properties: { color, width },
  });
  const standing = (thing: Thing) => wallsShown.value && ['tree', 'roof', 'window'].includes(thing.properties.kind);
  const own = things.value
    .filter((thing) => !standing(thing) && !isRealHeight(thing))
    .map((thing) => feature(thing.geometry, colorOf(thing), 2));
  for (const { outline, color } of wallsShown.value ? [] : guessed.value) {
    own.push(feature({ type: 'Polygon', coordinates: [outline] }, color, 2));
  }
  if (!pointedTaker.value) return own;
  const { outline, position } = pointedTaker.value;
  const geometry: GeoJSON.Geometry =
    outline.length > 1
      ? { type: 'LineString', coordinates: outline }
      : { type: 'Point', coordinates: [position.lng, position.lat] };
  // A ridge lies far beyond the view, so a line leads there.
  const toward = pin.value && pointedTaker.value.kind === 'terrain' ? [pin.value, position] : [];
  const line = feature({ type: 'LineString', coordinates: toward.map(({ lng, lat }) => [lng, lat]) }, POINTED, 2);
  return [...own, feature(geometry, POINTED, 5), ...(toward.length > 0 ? [line] : [])];
});

export function addTownLayers({ map, shade }: ShadedMap): void {
  const layer = new BuildingLayer(shade);
  effect(() => void layer.setColors(dark.value ? DARK : {}));
  effect(() => void layer.setMarks(marks.value));
  effect(() => void layer.setSpot(pinLeftOut.value ? null : spot.value));
  effect(() => {
    if (townShown.value) layer.addTo(map);
    else layer.remove();
    townLayer.value = townShown.value ? layer : null;
  });

  // A basemap's own extrusions would stand in the same place, without shadows.
  const hidden = new Set<string>();
  onEachStyle(map, () => {
    const isOfBasemap = (id: string) =>
      map.getLayer(id)?.type === 'fill-extrusion' && map.getLayer(id)?.source !== 'result';
    const extrusions = map.getLayersOrder().filter(isOfBasemap);
    const hides = townShown.value;
    for (const id of extrusions) {
      if (hides && map.getLayoutProperty(id, 'visibility') !== 'none') hidden.add(id);
      if (hidden.has(id)) map.setLayoutProperty(id, 'visibility', hides ? 'none' : 'visible');
    }
    if (!hides) hidden.clear();
  });

  followDifference({ map, shade });
  followStudyLabels(map);
  showGeoJson(map, 'town', outlines, [
    {
      type: 'fill',
      filter: ['==', '$type', 'Polygon'],
      paint: { 'fill-color': ['get', 'color'], 'fill-opacity': 0.12 },
    },
    {
      type: 'line',
      layout: { 'line-join': 'round', 'line-cap': 'round' },
      paint: { 'line-color': ['get', 'color'], 'line-width': ['get', 'width'] },
    },
    {
      type: 'circle',
      filter: ['==', '$type', 'Point'],
      paint: {
        'circle-radius': ['+', 2, ['get', 'width']],
        'circle-color': ['get', 'color'],
        'circle-stroke-color': '#fff',
        'circle-stroke-width': 1.5,
      },
    },
  ]);
}
