import { signal } from '@preact/signals';
import { useMemo } from 'preact/hooks';
import { openPointFile, reportingFailure } from '../data/open';
import { useScene } from '../map/scene';
import { Select } from '../ui/controls';
import { Panel } from '../ui/Panel';
import { question } from './state';

/** Asks which columns of a table hold its coordinates. */
export function ColumnsPanel() {
  const { map } = useScene();
  const { file, error } = question.value!;
  const [lng, lat] = useMemo(
    () => [signal(error.lng[0] ?? error.columns[0]!), signal(error.lat[0] ?? error.columns[1]!)],
    [error],
  );
  const options = Object.fromEntries(error.columns.map((column) => [column, column]));
  const open = () => reportingFailure(file, () => openPointFile(map, file, { lng: lng.value, lat: lat.value }));
  return (
    <Panel title={file.name} name="Columns">
      <p class="note">Which columns hold the position, in degrees? Their names do not settle it.</p>
      <div class="row">
        <Select label="Longitude" value={lng} options={options} />
        <Select label="Latitude" value={lat} options={options} />
      </div>
      <button class="button primary" disabled={lng.value === lat.value} onClick={() => void open()}>
        Open
      </button>
    </Panel>
  );
}
