import { openPointFile, reportingFailure } from '../data/open';
import { reveal } from '../map/frame';
import { useScene } from '../map/scene';
import { STATES } from '../markers/answer';
import { StateBadge } from '../markers/MarkerPanel';
import { points, titleOf } from '../markers/state';
import { panel, setPin, time, zone } from '../state/store';
import { clockText, countText } from '../time/format';
import { routeFile } from './route';
import { waypoints, waypointStates } from './waypoints';

const MAX_LISTED = 50;

export function Waypoints() {
  const { map } = useScene();
  const [table, states, file] = [waypoints.value, waypointStates.value, routeFile.value];
  if (!table || !file) return null;
  function survey(row: number) {
    const at = { lng: table!.lng[row]!, lat: table!.lat[row]!, name: titleOf(table!, row) };
    setPin(at);
    panel.value = 'place';
    reveal(map, at);
  }
  return (
    <details class="waypoints">
      <summary>
        Waypoints at {clockText(time.value, zone.value)}: {countText(table.length)}
      </summary>
      <ul>
        {Array.from({ length: Math.min(table.length, MAX_LISTED) }, (_, row) => (
          <li key={row}>
            <button class="link" onClick={() => survey(row)}>
              {titleOf(table, row)}
            </button>
            {states && <StateBadge state={STATES[states[row]!]!} />}
          </li>
        ))}
        {table.length > MAX_LISTED && <li>And {countText(table.length - MAX_LISTED)} more.</li>}
      </ul>
      <button class="button" onClick={() => void reportingFailure(file, () => openPointFile(map, file))}>
        {points.value ? 'Replace the markers with them' : 'Open them as markers'}
      </button>
    </details>
  );
}
