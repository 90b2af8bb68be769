/** The place panel's moon, and its tools for photographers. */

import { Crosshair, MountainSnow } from 'lucide-preact';
import { findSummit, moonPhase, moonPosition, moonSpans, sensitivity } from 'shadecast';
import { clockText, dateText, hoursText, offsetText, phaseText } from '../../kit/text/format';
import { reasonOf } from '../../kit/text/problems';
import { CheckedField, Facts } from '../../kit/widgets/controls';
import { Warnings } from '../../kit/widgets/Warnings';
import { notify, withdraw } from '../../kit/work/notices';
import { resource } from '../../kit/work/resource';
import { shownBody } from '../../model/question/mode';
import { pin, pinHeight, setPin, type Pin } from '../../model/question/pin';
import { litBy, placeDay, placeZone, survey, totalHours, type Survey } from '../../model/question/survey';
import { time } from '../../model/question/time';
import { terrain } from '../../model/scene/surface';
import { openOnTop, panel } from '../../model/view/workspace';

export function MoonHeadline({ place }: Survey) {
  const [from, to] = placeDay.value;
  const moonlit = litBy(place, 'moon');
  const lit = moonlit.inSun(new Date(time.value));
  return (
    <p class="headline">
      <span>
        <b>{hoursText(totalHours(moonlit.intervals(from, to)))}</b> of moon on{' '}
        {dateText(+from, placeZone.value, 'short').slice(0, -5)}
      </span>{' '}
      <span class={lit ? 'badge lit' : 'badge'}>{lit ? 'In sight' : 'Hidden'}</span>
    </p>
  );
}

export function MoonDay({ place, at }: Survey) {
  const [from, to] = placeDay.value;
  const zone = placeZone.value;
  const now = new Date(time.value);
  const flat = moonSpans(from, to, at);
  const intervals = litBy(place, 'moon').intervals(from, to);
  const { litShare, diameter } = moonPosition(now, at);
  const clock = (instant?: Date) => (!instant ? 'none' : instant >= to ? '24:00' : clockText(+instant, zone));
  const [rise, set] = [flat.find(({ start }) => start > from)?.start, flat.findLast(({ end }) => end < to)?.end];
  return (
    <>
      <PanoramaButton />
      <Facts
        rows={[
          [
            `Above the skyline, ${offsetText((+from + +to) / 2, zone)}`,
            intervals.length === 0
              ? 'never'
              : intervals.map(({ start, end }) => <p key={+start}>{`${clock(start)} – ${clock(end)}`}</p>),
          ],
          ['Flat-horizon moonrise, moonset', `${clock(rise)}, ${clock(set)}`],
          ['Phase', phaseText(moonPhase(now), litShare)],
          ['Width of the disc', `${diameter.toFixed(2)}°`],
          ['Elevation', `${Math.round(place.elevation).toLocaleString('en')} m`],
        ]}
      />
    </>
  );
}

/**
 * Warns if a few steps from the pin would change the answer. A window or a roof cannot step aside, and is not asked.
 */
const sensitivityWarning = resource((signal) => {
  const { value, pending } = survey.value;
  if (
    !value ||
    pending ||
    panel.value !== 'place' ||
    value.place.standsOn.kind !== 'ground' ||
    value.place.facing !== undefined
  )
    return;
  const [from, to] = placeDay.value;
  const { place, at, height } = value;
  const ground = terrain.peek()!;
  return sensitivity(ground, at, { from, to, body: shownBody.value, height, zoom: place.zoom, signal });
});

/** The altitude that was typed for a pin, and the height above the ground that it came to there. */
const typedAltitudes = new WeakMap<object, { altitude: number; height: number }>();

/** Puts the pin at an altitude, to a decimetre. Below the ground's `elevation` it stands on the ground. */
function pinAtAltitude(at: Pin, altitude: number, elevation: number): void {
  const height = Math.max(Math.round(10 * (altitude - elevation)) / 10, 0);
  typedAltitudes.set(at, { altitude, height });
  setPin(at, height);
}

// What was said of a summit holds for the pin as it then stood.
pin.subscribe(() => withdraw('summit'));

/**
 * Moves the pin to the top nearby. A typed altitude stays that altitude, and a height stays that height above the
 * ground.
 */
async function snapToSummit(): Promise<void> {
  const at = pin.value;
  const ground = terrain.value;
  if (!at || !ground) return;
  withdraw('summit');
  try {
    const summit = await findSummit(ground, at);
    if (pin.value !== at) return;
    if (!summit) return notify('summit', 'The elevation has no top within 150 m of the pin.');
    const top = { ...at, lng: summit.lng, lat: summit.lat };
    const typed = typedAltitudes.get(at);
    if (typed?.height === pinHeight.value) pinAtAltitude(top, typed.altitude, summit.elevation);
    else setPin(top, pinHeight.value);
  } catch (cause) {
    notify('summit', reasonOf(cause));
  }
}

/** A field for the pin's altitude above the sea, which sets its height above the ground. */
function Altitude({ place: { elevation } }: Pick<Survey, 'place'>) {
  const [min, max] = [Math.round(elevation), Math.floor(elevation) + 1000];
  const problem = `The data's ground lies at ${min} m here. Enter a number from ${min} to ${max}.`;
  return (
    <CheckedField
      type="number"
      label="Its altitude above the sea, m"
      {...{ min, max, step: 'any' }}
      read={() => String(Math.round(elevation + pinHeight.value))}
      check={(text) => (text !== '' && Number(text) >= min && Number(text) <= max ? undefined : problem)}
      take={(text) => pinAtAltitude(pin.value!, Number(text), elevation)}
    />
  );
}

export function PanoramaButton() {
  return (
    <button class="chip" onClick={() => openOnTop('panorama')}>
      <MountainSnow size={16} /> Panorama
    </button>
  );
}

export function LightTools() {
  return (
    <div class="row">
      <button class="button always" onClick={() => void snapToSummit()}>
        Snap to the top
      </button>
      <button class="button" title={`The ${shownBody.value} on a summit`} onClick={() => openOnTop('align')}>
        <Crosshair size={16} /> When? Where?
      </button>
    </div>
  );
}

/** Says if a few steps matter, and takes a summit's real altitude. */
export function OnSummit({ place }: Pick<Survey, 'place'>) {
  const { value: warning, pending } = sensitivityWarning.value;
  return (
    <>
      <Warnings list={warning && !pending ? [warning] : []} />
      <details>
        <summary>On a summit?</summary>
        <div class="row">
          <Altitude place={place} />
        </div>
      </details>
    </>
  );
}
