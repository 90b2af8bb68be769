/** The search for the sun or the moon on the target, and its marks on the map. */

import { batch, computed, effect, signal } from '@preact/signals';
import { Marker, type Map as MapLibreMap } from 'maplibre-gl';
import { alignmentDates, alignmentLine, type Alignment } from 'shadecast';
import { Temporal } from 'temporal-polyfill';
import { frame } from '../../kit/map/frame';
import type { Position } from '../../kit/map/position';
import { showGeoJson } from '../../kit/map/style';
import { dependOn } from '../../kit/state/depend-on';
import { daysFrom, local, MINUTE } from '../../kit/text/calendar';
import { clockText } from '../../kit/text/format';
import { resource } from '../../kit/work/resource';
import { body } from '../../model/question/mode';
import { pin, pinHeight, viewpoint } from '../../model/question/pin';
import { seek, time, zoneOf } from '../../model/question/time';
import { terrain } from '../../model/scene/surface';
import { openOnTop, panel } from '../../model/view/workspace';
import { sought, target, targetHeight, targetName, targetSnaps } from './target';

/** A photographer's eye, for a pin that stands on the ground. */
const EYE = 1.6;
/** Labels keep so many pixels apart. */
const LABEL_GAP = 56;

export const alignZone = computed(() => (target.value ? zoneOf(target.value) : 'UTC'));
const today = computed(() => local(time.value, alignZone.value).toPlainDate().toString());
/** A year's list stays as it is while its dates are visited. */
export const yearBegins = signal(today.peek());
let isOnVisit = false;

export function searchFromToday(): void {
  if (!isOnVisit) yearBegins.value = today.peek();
  isOnVisit = false;
}

/** Opens the panorama of an alignment from its own spot. The pin stays. */
export function lookFrom({ lng, lat, elevation, time }: Alignment): void {
  isOnVisit = true;
  const raised = (sought.value === 'when' && pinHeight.value) || EYE;
  const name = `Toward ${targetName.value || 'the target'}`;
  seek(+time);
  batch(() => ((viewpoint.value = { lng, lat, altitude: elevation + raised, name }), openOnTop('panorama')));
}

export const found = resource((signal) => {
  const ground = terrain.value;
  const goal = target.value;
  const kind = sought.value;
  const spot = kind === 'when' ? pin.value : undefined;
  if (!ground || !goal || spot === null || panel.value !== 'align') return;
  const first = Temporal.PlainDate.from(spot ? yearBegins.value : today.value);
  const timeZone = alignZone.value;
  const { from, to } = daysFrom(first, spot ? 366 : 1, timeZone);
  const options = {
    from: new Date(from),
    to: new Date(to),
    body: body.value,
    // Where to stand is asked of someone on the ground, who is not at the pin.
    height: (spot && pinHeight.value) || EYE,
    timeZone,
    signal,
  };
  // A tower, or a summit whose altitude is given, stands where it was put.
  const top = targetHeight.value > 0 ? { height: targetHeight.value } : { summit: targetSnaps.value };
  const aimed = { ...options, target: { ...goal, ...top } };
  const name = `shadecast-${options.body}-${kind}-${first.toString()}.gpx`;
  const search = spot ? alignmentDates(ground, { ...aimed, spot }) : alignmentLine(ground, aimed);
  return search.then((answer) => ({ ...answer, spot, name }));
}, target);

/** The alignment that belongs to the clock's minute. */
export const current = computed(() =>
  found.value.value?.alignments.find((each) => Math.abs(+each.time - time.value) <= MINUTE / 2),
);

const coordinates = ({ lng, lat }: Position) => [lng, lat];
const feature = (kind: string, geometry: GeoJSON.Geometry): GeoJSON.Feature => ({
  type: 'Feature',
  properties: { kind },
  geometry,
});
const point = (kind: string, at: Position) => feature(kind, { type: 'Point', coordinates: coordinates(at) });
const line = (kind: string, along: Position[]) =>
  feature(kind, { type: 'LineString', coordinates: along.map(coordinates) });

function stretchesOf(alignments: Alignment[]): Alignment[][] {
  const stretches: Alignment[][] = [];
  for (const each of alignments) if (each.stretch !== undefined) (stretches[each.stretch] ??= []).push(each);
  return stretches;
}

const features = computed(() => {
  const answer = found.value.value;
  const top = answer?.target ?? target.value;
  if (!top || panel.value !== 'align') return [];
  const alignments = answer?.alignments ?? [];
  const eye = current.value ?? answer?.spot;
  const paths = stretchesOf(alignments).filter(({ length }) => length > 1);
  return [
    ...(eye ? [line('sight', [eye, top])] : []),
    ...paths.map((path) => line('path', path)),
    ...alignments.map((each) => point('spot', each)),
    ...(current.value ? [point('current', current.value)] : []),
    point('target', top),
  ];
});

/**
 * Labels the line with times: the whole hours first, then the halves, then every ten minutes, as far as there is room.
 */
function labels(map: MapLibreMap): Marker[] {
  const answer = found.value.value;
  if (!answer || answer.spot) return [];
  const taken = [map.project(answer.target)];
  return [60, 30, 10, 1].flatMap((minutes) =>
    answer.alignments.flatMap((each) => {
      if (+each.time % (minutes * MINUTE) !== 0) return [];
      const at = map.project(each);
      if (taken.some((other) => other.dist(at) < (minutes > 1 ? 1 : 2) * LABEL_GAP)) return [];
      taken.push(at);
      const textContent = clockText(+each.time, alignZone.value);
      const element = Object.assign(document.createElement('span'), { className: 'align-time', textContent });
      return new Marker({ element, anchor: 'bottom', offset: [0, -6] }).setLngLat(each).addTo(map);
    }),
  );
}

const followed = new WeakSet<MapLibreMap>();

export function followAlignments(map: MapLibreMap): void {
  if (followed.has(map)) return;
  followed.add(map);
  const only = (kind: string) => ({ filter: ['==', ['get', 'kind'], kind] as ['==', ['get', string], string] });
  const dot = (kind: string, radius: number, color: string, stroke: number) => ({
    type: 'circle' as const,
    ...only(kind),
    paint: {
      'circle-radius': radius,
      'circle-color': color,
      'circle-stroke-width': stroke,
      'circle-stroke-color': '#fff',
    },
  });
  showGeoJson(map, 'alignments', features, [
    { type: 'line', ...only('sight'), paint: { 'line-color': '#d6246e', 'line-width': 1.5, 'line-dasharray': [3, 2] } },
    {
      type: 'line',
      ...only('path'),
      paint: { 'line-color': '#fff', 'line-width': 7 },
      layout: { 'line-cap': 'round' },
    },
    { type: 'line', ...only('path'), paint: { 'line-color': '#d6246e', 'line-width': 4 } },
    dot('spot', 2, '#d6246e', 0),
    dot('current', 7, '#d6246e', 2),
    dot('target', 6, '#1b2136', 2),
  ]);
  // A target or a question that the person has just chosen is shown with its line. A link keeps its own view.
  let framed = [target.peek(), sought.peek()];
  effect(() => {
    const { value, pending } = found.value;
    const asked = [target.peek(), sought.peek()];
    if (!value || pending || asked.every((part, index) => part === framed[index])) return;
    framed = asked;
    const places = [value.target, value.spot ?? [], value.alignments].flat();
    frame(map, { lng: places.map(({ lng }) => lng), lat: places.map(({ lat }) => lat) }, 16);
  });
  const moves = signal(0);
  map.on('moveend', () => moves.value++);
  effect(() => {
    const shown = labels(map);
    dependOn(moves);
    return () => shown.forEach((label) => label.remove());
  });
}
