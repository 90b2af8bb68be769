/** The table on the map, and the popup of a row. */

import { computed, effect, untracked } from '@preact/signals';
import { Popup, type ExpressionSpecification, type Map as MapLibreMap, type Point } from 'maplibre-gl';
import { render } from 'preact';
import type { ResultLegend, ResultTable } from 'shadecast';
import type { ShadedMap } from '../../kit/map/context';
import { clickTolerance } from '../../kit/map/pointer';
import { onEachStyle, showGeoJson } from '../../kit/map/style';
import { shown, workOut } from './jobs';
import './results.css';
import { RowCard } from './RowCard';
import { wanted } from './state';

type Row = ResultTable['features'][number];

const SOURCE = 'result';
const UNKNOWN = '#b9b9b9';
const METRES_PER_DEGREE = 111_320;
/** The metres by which a wall's paint stands out, so that the wall never shows through. */
const PAINT = 0.3;

function colorOf({ range: [low, high], colors }: ResultLegend, value: unknown): string {
  if (typeof value !== 'number') return UNKNOWN;
  const at = Math.min(Math.max((value - low) / (high - low), 0), 1) * (colors.length - 1);
  const [from, to] = [colors[Math.floor(at)]!, colors[Math.ceil(at)]!];
  return `rgb(${from.map((channel, index) => Math.round(channel + (to[index]! - channel) * (at % 1))).join()})`;
}

/** The piece of wall that a sample stands for, as a thin prism. */
function patchOf({ geometry, properties }: Row) {
  const [lng = 0, lat = 0] = geometry.coordinates.flat(3);
  const [facing, height, width, rise] = ['facing_deg', 'height_m', 'cell_width_m', 'cell_height_m'].map((column) =>
    Number(properties[column] ?? 0),
  ) as [number, number, number, number];
  const [east, north] = [Math.sin((facing * Math.PI) / 180), Math.cos((facing * Math.PI) / 180)];
  const corner = (along: number, out: number) => [
    lng + (out * east + (along * width * north) / 2) / METRES_PER_DEGREE / Math.cos((lat * Math.PI) / 180),
    lat + (out * north - (along * width * east) / 2) / METRES_PER_DEGREE,
  ];
  const ring = [corner(-1, 0), corner(1, 0), corner(1, PAINT), corner(-1, PAINT), corner(-1, 0)];
  const levels = { base: Math.max(height - rise / 2, 0), top: height + rise / 2 };
  return { geometry: { type: 'Polygon', coordinates: [ring] } satisfies GeoJSON.Geometry, levels };
}

const features = computed((): GeoJSON.Feature[] => {
  const table = shown.value.value;
  if (!table) return [];
  const { legend, layout = [] } = table;
  const rows = table.features.map((row, index): GeoJSON.Feature => {
    const { geometry, levels } = legend.kind === 'facades' ? patchOf(row) : { ...row, levels: {} };
    return {
      type: 'Feature',
      geometry,
      properties: { index, color: colorOf(legend, row.properties[legend.column]), ...levels },
    };
  });
  return [...rows, ...layout.map(({ geometry }): GeoJSON.Feature => ({ type: 'Feature', geometry, properties: {} }))];
});

const popup = new Popup({ className: 'result-popup', closeOnClick: false, maxWidth: '280px', padding: { top: 72 } });
const layersOn = (map: MapLibreMap) => map.getLayersOrder().filter((id) => map.getLayer(id)?.source === SOURCE);

/** Shows the row at a point of the screen, and tells whether there is one. */
export function pickRow(map: MapLibreMap, { x, y }: Pick<Point, 'x' | 'y'>): boolean {
  const within = (pixels: number) =>
    map.queryRenderedFeatures(
      [
        [x - pixels, y - pixels],
        [x + pixels, y + pixels],
      ],
      { layers: layersOn(map), filter: ['has', 'index'] },
    )[0];
  const table = shown.value.value;
  const row = table?.features[(within(0.5) ?? within(clickTolerance()))?.properties.index as number];
  popup.remove();
  if (!table || !row) return false;
  const content = document.createElement('div');
  render(<RowCard kind={table.legend.kind} row={row.properties} />, content);
  popup
    .setLngLat(map.unproject([x, y]))
    .setDOMContent(content)
    .addTo(map);
  return true;
}

export function showResults({ map }: ShadedMap): void {
  const color: ExpressionSpecification = ['get', 'color'];
  const is = (type: string): ExpressionSpecification => ['in', type, ['geometry-type']];
  const isFace: ExpressionSpecification = ['all', is('Polygon'), ['has', 'color'], ['!', ['has', 'top']]];
  const width = (pixels: number): ExpressionSpecification => [
    'interpolate',
    ['linear'],
    ['zoom'],
    13,
    pixels / 3,
    17,
    pixels,
  ];
  const line = {
    type: 'line',
    filter: is('LineString'),
    layout: { 'line-join': 'round', 'line-cap': 'round' },
  } as const;
  showGeoJson(
    map,
    SOURCE,
    features,
    [
      { type: 'fill', filter: isFace, paint: { 'fill-color': color, 'fill-outline-color': '#3a3f52' } },
      {
        type: 'fill',
        filter: ['!', ['has', 'color']],
        minzoom: 17.5,
        paint: { 'fill-color': 'rgba(20, 30, 80, 0.12)', 'fill-outline-color': '#1b2136' },
      },
      { ...line, paint: { 'line-color': '#55596a', 'line-width': width(6.5) } },
      { ...line, paint: { 'line-color': color, 'line-width': width(4.5) } },
      {
        type: 'circle',
        filter: is('Point'),
        paint: {
          'circle-color': color,
          'circle-radius': width(7),
          'circle-stroke-color': '#fff',
          'circle-stroke-width': 2,
        },
      },
      {
        type: 'fill-extrusion',
        filter: ['has', 'top'],
        paint: {
          'fill-extrusion-color': color,
          'fill-extrusion-base': ['get', 'base'],
          'fill-extrusion-height': ['get', 'top'],
          'fill-extrusion-vertical-gradient': false,
        },
      },
    ],
    { tolerance: 0, maxzoom: 20 },
  );

  // A wall's colour must be that of its value, whichever way it faces.
  onEachStyle(map, () => shown.value.value?.legend.kind === 'facades' && map.setLight({ intensity: 0 }));
  // The town's roofs may come onto the map later, and would hide the table's.
  map.on('render', () => {
    const [order, own] = [map.getLayersOrder(), features.peek().length > 0 ? layersOn(map) : []];
    if (own[0] && order.indexOf(own[0]) < order.indexOf('shadecast-buildings')) own.forEach((id) => map.moveLayer(id));
  });
  effect(() => void (features.value && popup.remove()));
  effect(() => {
    const asked = wanted.value;
    wanted.value = null;
    if (asked) untracked(() => void workOut(map, asked.job, asked.at));
  });
}
