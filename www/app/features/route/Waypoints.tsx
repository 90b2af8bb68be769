import { useMap } from '../../kit/map/context';
import { reveal } from '../../kit/map/frame';
import { clockText, countText } from '../../kit/text/format';
import { STATES, titleOf } from '../../kit/text/points';
import { PointTooltip, StateBadge } from '../../kit/widgets/points';
import { reportingFailure } from '../../kit/work/notices';
import { lightName } from '../../model/question/mode';
import { setPin } from '../../model/question/pin';
import { time, zone } from '../../model/question/time';
import { panel } from '../../model/view/workspace';
import { routeFile } from './route';
import { pointedWaypoint, waypoints, waypointStates } from './waypoints';

const MAX_LISTED = 50;

/** How the waypoints become markers. */
export interface AsMarkers {
  open: (file: File) => Promise<void>;
  /** Whether other markers would have to go. */
  wouldReplace: () => boolean;
}

export function Waypoints({ asMarkers }: { asMarkers: AsMarkers }) {
  const { map } = useMap();
  const table = waypoints.value;
  const states = waypointStates.value;
  const file = routeFile.value;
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
            {states && <StateBadge light={lightName.value} state={STATES[states[row]!]!} />}
          </li>
        ))}
        {table.length > MAX_LISTED && <li>And {countText(table.length - MAX_LISTED)} more.</li>}
      </ul>
      <button class="button" onClick={() => void reportingFailure(file, () => asMarkers.open(file))}>
        {asMarkers.wouldReplace() ? 'Replace the markers with them' : 'Open them as markers'}
      </button>
    </details>
  );
}

export function WaypointTooltip() {
  const table = waypoints.value;
  if (!pointedWaypoint.value || !table) return null;
  const { index, ...pointed } = pointedWaypoint.value;
  return (
    <PointTooltip
      {...pointed}
      title={titleOf(table, index)}
      light={lightName.value}
      provisional={!waypointStates.value}
    />
  );
}
