import { useSignal, useSignalEffect } from '@preact/signals';
import { Download, Lasso, SquareDashed } from 'lucide-preact';
import { sunStates, type PointTable } from 'shadecast';
import { useScene } from '../map/scene';
import { withProgress } from '../state/job';
import { notify, reasonOf } from '../state/notices';
import { highContrast } from '../state/preferences';
import { terrain, time, tool, view } from '../state/store';
import { countText } from '../time/format';
import { NumberField, Problem, Segmented, Select, Switch } from '../ui/controls';
import { Panel } from '../ui/Panel';
import { save } from '../ui/save';
import { Legend } from './Legend';
import { counts, filter, markerHeight, points, selection, showPoints, styleBy } from './state';
import { markerStyle } from './style';

export function MarkersPanel() {
  if (!points.value) return null;
  const { name, table } = points.value;
  const columns = { '': 'None', ...Object.fromEntries(table.columns.map((column) => [column, column])) };
  return (
    <Panel title={name} name="Markers">
      <Counts total={table.length} />
      <Segmented label="Show markers" value={filter} options={{ all: 'All', sun: 'In sun', shade: 'In shade' }} />
      <Legend />
      <BadRows table={table} />
      <div class="row">
        <Select label="Category" value={styleBy.category} options={columns} />
        <Select label="Colour by" value={styleBy.color} options={columns} />
        <Select label="Size by" value={styleBy.size} options={columns} />
      </div>
      <Problem>{markerStyle.value.problem}</Problem>
      <Selection table={table} />
      <Switch label="High contrast" value={highContrast} />
      <div class="row">
        <NumberField label="Height above ground, m" value={markerHeight} min={0} max={1000} />
        <button class="button" onClick={() => showPoints(null)}>
          Remove markers
        </button>
      </div>
    </Panel>
  );
}

function Counts({ total }: { total: number }) {
  const { sun, shade, unknown } = counts.value;
  return (
    <p class="headline">
      <span>
        <b>{countText(sun)}</b> in sun of {countText(sun + shade + unknown)} in view
      </span>{' '}
      <small>{countText(total)} in all</small>
    </p>
  );
}

function BadRows({ table: { badRows, badRowCount } }: { table: PointTable }) {
  const { dropped } = useScene().markers;
  return (
    <>
      {badRowCount > 0 && (
        <details>
          <summary class="problem">Rows left out: {countText(badRowCount)}</summary>
          <ul class="note bad-rows" tabIndex={0} aria-label="Rows left out">
            {badRows.map(({ line, reason }, index) => (
              <li key={index}>
                Line {line}: {reason}
              </li>
            ))}
            {badRowCount > badRows.length && <li>And {countText(badRowCount - badRows.length)} more.</li>}
          </ul>
        </details>
      )}
      {dropped > 0 && <p class="note">Too near a pole for the map to show: {countText(dropped)}.</p>}
    </>
  );
}

function Selection({ table }: { table: PointTable }) {
  const { markers } = useScene();
  // Finer terrain than the view needs would take more tiles than an export may fetch.
  const finest = terrain.value!.info.maxZoom;
  const zoom = useSignal(0);
  useSignalEffect(() => void (zoom.value = Math.min(Math.round(view.value.zoom) + 2, finest)));
  const rows = selection.value;
  const [right, bottom] = [innerWidth, innerHeight];
  return (
    <>
      <h3 aria-live="polite">{rows ? `${countText(rows.length)} selected` : 'Export all, or select some'}</h3>
      <div class="row">
        <button class="button" onClick={() => (tool.value = 'box')}>
          <SquareDashed size={16} /> Box
        </button>
        <button class="button" onClick={() => (tool.value = 'lasso')}>
          <Lasso size={16} /> Lasso
        </button>
        <button
          class="button"
          onClick={() =>
            (selection.value = rows
              ? null
              : markers.within([
                  [0, 0],
                  [right, 0],
                  [right, bottom],
                  [0, bottom],
                ]))
          }
        >
          {rows ? 'Clear' : 'In view'}
        </button>
      </div>
      <div class="row">
        <NumberField label="Terrain zoom" value={zoom} min={0} max={finest} step={1} />
        {(['CSV', 'GeoJSON'] as const).map((format) => (
          <button
            key={format}
            class="button"
            disabled={rows?.length === 0}
            onClick={() => void exportRows(table, rows, zoom.value, format === 'CSV' ? 'csv' : 'geojson')}
          >
            <Download size={16} /> {format}
          </button>
        ))}
      </div>
    </>
  );
}

async function exportRows(
  table: PointTable,
  selected: Uint32Array | null,
  zoom: number,
  format: 'csv' | 'geojson',
): Promise<void> {
  const rows = selected ?? new Uint32Array(table.length).map((_, index) => index);
  const [lng, lat] = [table.lng, table.lat].map((all) => Float64Array.from(rows, (row) => all[row]!)) as [
    Float64Array,
    Float64Array,
  ];
  const date = new Date(time.value);
  try {
    const file = await withProgress('Tracing each marker’s line to the sun', async (options) =>
      table.export(
        rows,
        await sunStates(terrain.value!, { lng, lat, height: markerHeight.value }, date, { ...options, zoom }),
        format,
      ),
    );
    if (file) save(`shadecast-markers-${date.toISOString().slice(0, 16).replace(':', '')}Z-z${zoom}.${format}`, file);
  } catch (error) {
    notify('export', `The markers were not exported. ${reasonOf(error)}`);
  }
}
