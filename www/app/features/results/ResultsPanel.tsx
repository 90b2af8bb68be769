import { Download } from 'lucide-preact';
import { rowsAsCsv, writeResult, type ResultFormat, type ResultLegend, type ResultTable } from 'shadecast';
import { useMap } from '../../kit/map/context';
import { countText, distanceText, hoursText } from '../../kit/text/format';
import { fileName } from '../../kit/text/names';
import { NumberField, Segmented, Select } from '../../kit/widgets/controls';
import { Failure } from '../../kit/widgets/Failure';
import { FileButton } from '../../kit/widgets/FileButton';
import { Panel } from '../../kit/widgets/Panel';
import { Remove } from '../../kit/widgets/Remove';
import { Assumed, Warnings } from '../../kit/widgets/Warnings';
import { reportingFailure } from '../../kit/work/notices';
import { openWeather, weather } from '../../model/scene/weather';
import { togglePanel } from '../../model/view/workspace';
import { saveFlats } from './flats';
import { job, saveMade, settings, shown, workOut } from './jobs';
import { amount, Months, percent, sumOf } from './RowCard';
import { resultFile } from './state';

export function ResultsPanel() {
  const { map } = useMap();
  const { value: table, error } = shown.value;
  const own = table?.legend.kind === job.value ? table : undefined;
  return (
    <Panel isAnswer={!!resultFile.value} title="Roofs, facades, streets">
      <Segmented
        label="What to work out"
        value={job}
        options={{ roofs: 'Roofs', facades: 'Facades', streets: 'Streets' }}
      />
      <Failure what="The table could not be read." error={error} />
      {own && <Outcome table={own} />}
      <button class={own ? 'button' : 'button primary'} onClick={() => void workOut(map, job.value)}>
        Work out the {job.value} in view
      </button>
      {job.value === 'roofs' ? <PanelSettings /> : <TimeSettings />}
      {job.value === 'facades' && (
        <FileButton
          title="A table with each flat’s position, floor and side"
          take={([file]) => file && saveFlats(file)}
        >
          Add the sun to a table of flats
        </FileButton>
      )}
      {resultFile.value && (
        <Remove name="the table" remove={() => (resultFile.value = null)}>
          Remove from the map
        </Remove>
      )}
    </Panel>
  );
}

function PanelSettings() {
  return (
    <>
      <FileButton take={([file]) => file && reportingFailure(file, async () => void (await openWeather(file)))}>
        {weather.value ? `Weather: ${weather.value.file.name}` : 'Add a weather file'}
      </FileButton>
      <div class="row">
        <NumberField label="Panel width, m" value={settings.width} min={0.3} max={5} />
        <NumberField label="Length, m" value={settings.length} min={0.3} max={5} />
        <NumberField label="Watts" value={settings.watts} min={10} max={2000} />
      </div>
      <div class="row">
        <NumberField label="Clear edge, m" value={settings.edge} min={0} max={10} />
        <NumberField label="Racks’ tilt, °" value={settings.rackTilt} min={0} max={60} />
      </div>
    </>
  );
}

function TimeSettings() {
  return (
    <div class="row">
      <Select
        label="Over"
        value={settings.days}
        options={{ day: 'This day', month: 'This month', year: 'This year' }}
      />
      {job.value === 'facades' ? (
        <NumberField label="Spacing, m" value={settings.spacing} min={0.25} max={10} />
      ) : (
        <>
          <NumberField label="From, h" value={settings.from} min={0} max={23} step={1} />
          <NumberField label="To, h" value={settings.to} min={1} max={24} step={1} />
        </>
      )}
    </div>
  );
}

/** The main figure, and what follows it. */
function headlineOf({ legend: { kind, column }, features }: ResultTable): [string, string] {
  const rows = features.map(({ properties }) => properties).filter((row) => typeof row[column] === 'number');
  if (kind === 'roofs') {
    return [
      amount(' kWh')(sumOf(rows, 'kwh')),
      `a year from ${amount(' kWp', 1)(sumOf(rows, 'kwp'))}, on ${countText(rows.length)} ${rows.length === 1 ? 'face' : 'faces'}`,
    ];
  }
  const sizes = rows.map(
    (row) =>
      (kind === 'streets' ? Number(row.length_m ?? 0) : Number(row.cell_width_m) * Number(row.cell_height_m)) || 0,
  );
  const whole = sizes.reduce((sum, size) => sum + size, 0);
  const mean = rows.reduce((sum, row, index) => sum + Number(row[column]) * sizes[index]!, 0) / (whole || 1);
  if (kind === 'streets') return [percent(mean), `in shade, on ${distanceText(whole)} of street`];
  return [hoursText(mean), `of sun on average, on ${amount(' m²')(whole)} of wall`];
}

function Outcome({ table }: { table: NonNullable<typeof shown.value.value> }) {
  const { legend, summary = [], layout = [], glb } = table;
  const [figure, rest] = headlineOf(table);
  const whole = (format: ResultFormat) => [format, () => writeResult(table, format)] as const;
  const panels = () => new Blob([JSON.stringify({ type: 'FeatureCollection', features: layout })]);
  const files: Record<string, readonly [string, () => Blob | Promise<Blob>, string?] | false | undefined> = {
    CSV: whole('csv'),
    GeoJSON: whole('geojson'),
    GeoPackage: whole('gpkg'),
    'Map page': legend.kind !== 'facades' && whole('html'),
    Panels: layout.length > 0 && ['geojson', panels, 'panels'],
    'By floor, CSV': summary.length > 0 && ['csv', () => rowsAsCsv(summary), 'floors'],
    'Painted GLB': glb && ['glb', () => new Blob([glb], { type: 'model/gltf-binary' })],
  };
  return (
    <>
      <p class="headline">
        <span>
          <b>{figure}</b> {rest}
        </span>
      </p>
      <Months rows={table.features.map(({ properties }) => properties)} />
      <Scale legend={legend} title={table.title} />
      <Warnings list={table.warnings ?? []} />
      <div class="files">
        {Object.entries(files).map(
          ([label, file]) =>
            file && (
              <button
                key={label}
                class="button"
                onClick={() => void saveMade(fileName(file[0], legend.kind, file[2]), async () => file[1]())}
              >
                <Download size={16} /> {label}
              </button>
            ),
        )}
      </div>
      <Assumed list={table.assumptions} />
    </>
  );
}

function Scale({ legend, title = legend.title }: { legend: ResultLegend; title?: string }) {
  const background = `linear-gradient(to right, ${legend.colors.map((color) => `rgb(${color.join()})`).join()})`;
  return (
    <span class="result-scale">
      <span>{title}</span>
      <i class="ramp" style={{ background }} />
      <span>{legend.labels[0]}</span>
      <span>{legend.labels[1]}</span>
    </span>
  );
}

/** The legend over the map, which leads to the panel. */
export function LegendChip() {
  const legend = shown.value.value?.legend;
  return legend ? (
    <button class="result-chip card" onClick={() => togglePanel('results')}>
      <Scale legend={legend} />
    </button>
  ) : null;
}
