import { useEffect, useState } from 'preact/hooks';
import type { PointTable } from 'shadecast';
import { countText } from '../../kit/text/format';
import { stateText } from '../../kit/text/points';
import { Problem, Segmented, Select, Switch } from '../../kit/widgets/controls';
import { About } from '../../kit/widgets/About';
import { Failure } from '../../kit/widgets/Failure';
import { Panel } from '../../kit/widgets/Panel';
import { Remove } from '../../kit/widgets/Remove';
import { Warnings } from '../../kit/widgets/Warnings';
import { lightName } from '../../model/question/mode';
import { vectorFile } from '../../model/scene/vectors';
import { highContrast } from '../../model/settings/preferences';
import { Counts } from './Counts';
import { AltitudeOffer, Height } from './Height';
import { useMarkers } from './layer';
import { Legend } from './Legend';
import { askForColumns, awayFromZero } from './open';
import { PeriodSun } from './PeriodSun';
import { Selection } from './Selection';
import { filter, points, showPoints, styleBy } from './state';
import { markerStyle } from './style';

const zeros = new WeakMap<PointTable, number>();

function countAtZero(table: PointTable): number {
  if (!zeros.has(table)) zeros.set(table, table.length - awayFromZero(table).lng.length);
  return zeros.get(table)!;
}

export function MarkersPanel() {
  if (!points.value) return null;
  const { file, reading, table } = points.value;
  const columns = { '': 'None', ...Object.fromEntries(table.columns.map((column) => [column, column])) };
  const atZero = countAtZero(table);
  const { value: style, error } = markerStyle.value;
  return (
    <Panel title={file.name} name="Markers" isAnswer>
      <Counts total={table.length} />
      <Segmented
        label="Show markers"
        value={filter}
        options={{ all: 'All', sun: stateText('sun', lightName.value), shade: 'In shade' }}
      />
      <Legend />
      <BadRows table={table} />
      <Warnings
        list={
          atZero > 0
            ? [...table.warnings, `Rows at 0, 0, which mostly stands for no position: ${countText(atZero)}`]
            : table.warnings
        }
      />
      {table.coordinateColumns && (
        <p class="note">
          In the wrong place?{' '}
          <button class="link" onClick={() => void askForColumns(file, reading, { taken: table.coordinateColumns })}>
            Choose the columns
          </button>
        </p>
      )}
      <AltitudeOffer table={table} />
      <div class="row">
        <Select label="Category" value={styleBy.category} options={columns} />
        <Select label="Colour by" value={styleBy.color} options={columns} />
        <Select label="Size by" value={styleBy.size} options={columns} />
      </div>
      <Problem>
        {style?.refused.map((column) => `“${column}” holds no numbers. Use it as the category instead.`).join(' ')}
      </Problem>
      <Failure what="The markers could not be styled." error={error} />
      <PeriodSun name={file.name} />
      <Height columns={columns} />
      <Selection name={file.name} table={table} />
      <Switch label="High contrast" value={highContrast} />
      <About files={vectorFile(file).files} options={reading} told={[...table.warnings, 'line ']} />
      <Remove name={file.name} remove={() => showPoints(null)}>
        Remove markers
      </Remove>
    </Panel>
  );
}

function BadRows({ table }: { table: PointTable }) {
  const { badRows, badRowCount } = table;
  const markers = useMarkers();
  const [dropped, setDropped] = useState(0);
  useEffect(() => {
    // Reading `dropped` before the map is idle would make the layer load all its markers in one long task.
    const read = () => setDropped(markers.dropped);
    setDropped(0);
    markers.shade.whenIdle().then(read, read);
  }, [table]);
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
