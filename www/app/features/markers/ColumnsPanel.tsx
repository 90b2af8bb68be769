import { batch, signal, useSignal } from '@preact/signals';
import { useMemo } from 'preact/hooks';
import { useMap } from '../../kit/map/context';
import { Field, Problem, Select } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';
import { reportingFailure } from '../../kit/work/notices';
import { view } from '../../model/view/view';
import { likeliestColumns, samplesOf } from './columns';
import { columnsQuestion, openPointFile } from './open';

/** Asks which columns of a table hold its coordinates. */
export function ColumnsPanel() {
  const asked = columnsQuestion.value;
  return asked && <ColumnsForm key={asked.file} {...asked} />;
}

function ColumnsForm({ file, reading, error, taken, problem }: NonNullable<typeof columnsQuestion.value>) {
  const { map } = useMap();
  const chosen = useMemo(() => {
    const { lng, lat } = taken ?? likeliestColumns(error, view.peek());
    return { Latitude: signal(lat), Longitude: signal(lng) };
  }, [error]);
  const crs = useSignal(reading.crs ?? '');
  const swap = () => batch(() => ([chosen.Latitude.value, chosen.Longitude.value] = [columns.lng, columns.lat]));
  const columns = { lng: chosen.Longitude.value, lat: chosen.Latitude.value };
  const shown = (column: string) => samplesOf(error, column).map((cell) => cell.slice(0, 20));
  const options = Object.fromEntries(
    error.columns.map((column) => [column, [column, ...shown(column).slice(0, 1)].join(': ')]),
  );
  const open = () =>
    reportingFailure(file, () => openPointFile(map, file, { ...reading, columns, crs: crs.value || undefined }));
  return (
    <Panel title={file.name} name="Columns">
      <p class="note">Which columns hold the position? {problem ?? (!taken && 'Their names do not settle it.')}</p>
      <div class="row samples">
        {Object.entries(chosen).map(([label, column]) => (
          <div key={label}>
            <Select label={label} value={column} options={options} />
            <ul class="note" aria-label={`First values of ${column.value}`}>
              {shown(column.value).map((cell, row) => (
                <li key={row}>{cell}</li>
              ))}
            </ul>
          </div>
        ))}
      </div>
      <div class="row">
        <Field label="CRS, unless in degrees">
          <input
            defaultValue={crs.value}
            placeholder="EPSG:25832"
            onInput={(event) => (crs.value = event.currentTarget.value.trim())}
          />
        </Field>
        <button class="button" onClick={swap}>
          Swap
        </button>
      </div>
      <p class="note">With a CRS, the latitude’s column is the northing. UTM zone 32 north is EPSG:32632.</p>
      <Problem>{columns.lng === columns.lat && 'Choose two different columns.'}</Problem>
      <button class="button primary" disabled={columns.lng === columns.lat} onClick={() => void open()}>
        Open
      </button>
    </Panel>
  );
}
