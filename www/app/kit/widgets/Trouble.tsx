import { elevationAdvice, labelsOf } from '../text/faults';
import { reasonOf } from '../text/problems';
import type { Action } from '../work/notices';
import { Problem } from './controls';

interface Props {
  error: unknown;
  /** Set while the elevation source is not to be had. It has no cause while the source is only slow. */
  outage: { cause?: unknown } | null;
  retry: Action;
}

/** Why a place has no answer, and what to do about it. */
export function Trouble({ error, outage, retry }: Props) {
  if (outage && !outage.cause) return <p class="note">Waiting for the elevation…</p>;
  // While the sample stands in, that the place lies outside it is beside the point.
  const cause = outage?.cause ?? error;
  const { code } = labelsOf(cause);
  if (code === 'no-ground') {
    return <Problem cause={cause}>The elevation has no data here. Move the pin, or choose another under Map.</Problem>;
  }
  const standsOnGround = code === 'buildings' || code === 'trees';
  if (code !== 'elevation-source' && code !== 'elevation-tile' && !standsOnGround)
    return <Problem>{reasonOf(cause)}</Problem>;
  return (
    <Problem cause={cause}>
      {standsOnGround
        ? `The ${code} around this place did not load.`
        : `The elevation around this place did not load. ${elevationAdvice(cause)}`}{' '}
      <button class="link" onClick={retry.run}>
        {retry.label}
      </button>
    </Problem>
  );
}
