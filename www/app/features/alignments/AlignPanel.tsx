import './alignments.css';
import { Crosshair, Download } from 'lucide-preact';
import type { Map as MapLibreMap, Point } from 'maplibre-gl';
import type { FunctionComponent } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Alignment } from 'shadecast';
import { useMap } from '../../kit/map/context';
import { frame } from '../../kit/map/frame';
import type { Position } from '../../kit/map/position';
import { clockText, dateText, distanceText, phaseText, positionText } from '../../kit/text/format';
import { reasonOf } from '../../kit/text/problems';
import { NumberField, Segmented, Switch } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';
import { Trouble } from '../../kit/widgets/Trouble';
import { Warnings } from '../../kit/widgets/Warnings';
import { save } from '../../kit/work/save';
import { body, mode } from '../../model/question/mode';
import { isOnPin, pin, pinHeight } from '../../model/question/pin';
import { seek } from '../../model/question/time';
import { troubleOf } from '../../model/scene/source';
import { tool } from '../../model/view/workspace';
import * as align from './alignments';
import { setTarget, sought, target, targetHeight, targetName, targetSnaps } from './target';

/** A line's list has a row every so many milliseconds, and one for the start of each stretch. */
const ROW_STEP = 30 * 60_000;

/** A click on the pin takes the pin's height too. */
function chooseTarget(map: MapLibreMap): void {
  function take(at: Position, point: Point) {
    if (isOnPin(map, point)) setTarget(pin.value!, pinHeight.value);
    else setTarget(at);
    tool.value = null;
  }
  tool.value = { gesture: 'click', hint: 'Choose the summit or tower on the map.', exit: 'Cancel', take };
}

const PASSAGES = { rise: 'rises', set: 'sets', graze: 'grazes, and stays in sight', glimpse: 'peeps out' };

export interface AlignProps {
  /** A field that finds a place by its name. */
  Finder: FunctionComponent<{ label: string; hint: string; onChoose: (at: Position, name?: string) => void }>;
}

export function AlignPanel({ Finder }: AlignProps) {
  const { map } = useMap();
  useEffect(() => {
    align.searchFromToday();
    align.followAlignments(map);
  }, [map]);
  const top = align.found.value.value?.target;
  const altitude = top ? `, ${Math.round(top.altitude).toLocaleString('en')} m above the sea` : '';
  const lacksSpot = sought.value === 'when' && !pin.value;
  return (
    <Panel title="When and where" isAnswer>
      <div class="row">
        <Segmented label="Question" value={sought} options={{ when: 'When?', where: 'Where?' }} />
        <Segmented label="Body" value={body} options={{ sun: 'Sun', moon: 'Moon' }} />
      </div>
      <p class="note">
        {sought.value === 'when'
          ? `The dates in a year from ${align.yearBegins.value} on which the ${body.value} stands on the target, seen from the pin or a few steps away.`
          : `Where to stand on this day to see the ${body.value} on the target.`}
        {target.value && ` ${targetName.value || 'The target'} is at ${positionText(top ?? target.value)}${altitude}.`}
        {lacksSpot && ' Put the pin where you will stand.'}
      </p>
      <Finder
        label="Name of the target"
        hint="A summit or a tower, by name"
        onChoose={(at, name) => setTarget({ ...at, name })}
      />
      <div class="row">
        <button class={target.value ? 'button' : 'button primary'} onClick={() => chooseTarget(map)}>
          <Crosshair size={16} /> Choose target
        </button>
        {pin.value && sought.value === 'where' && (
          <button class="button" onClick={() => setTarget(pin.value!, pinHeight.value)}>
            Use the pin
          </button>
        )}
      </div>
      <Answer />
      <NumberField label="Height of a tower on it, m" value={targetHeight} min={0} max={1000} />
      {targetHeight.value === 0 && <Switch label="Snap to the top within 150 m" value={targetSnaps} />}
    </Panel>
  );
}

function Answer() {
  const { map } = useMap();
  const { value, error, pending } = align.found.value;
  if (pending) return <p class="tracing">Searching…</p>;
  if (error !== undefined) return <Trouble {...troubleOf(error)} />;
  if (!value) return null;
  const { alignments, reason, warnings, spot, target: top, name, gpx } = value;
  const listed = (each: Alignment, index: number) =>
    spot ?? (+each.time % ROW_STEP === 0 || each.stretch !== alignments[index - 1]?.stretch);
  function visit(each: Alignment) {
    mode.value = 'shade';
    seek(+each.time);
    frame(map, { lng: [each.lng, top.lng], lat: [each.lat, top.lat] }, 16);
  }
  return (
    <>
      {reason && <p role="status">Nothing aligns. {reasonOf(reason)}</p>}
      <Warnings list={warnings} />
      {!reason && (
        <>
          <ul class="alignments" aria-label="Alignments">
            {alignments.filter(listed).map((each) => (
              <li key={+each.time}>
                <button aria-pressed={each === align.current.value} onClick={() => visit(each)}>
                  <Row {...each} />
                </button>
                {each === align.current.value && (
                  <button class="link" onClick={() => align.lookFrom(each)}>
                    Panorama from this spot
                  </button>
                )}
              </li>
            ))}
          </ul>
          <button class="button" onClick={() => save(name, gpx)}>
            <Download size={16} /> GPX
          </button>
        </>
      )}
    </>
  );
}

function Row({ time, walk, walkToward, distance, twilight, passage, phase, litShare = 0 }: Alignment) {
  const zone = align.alignZone.value;
  const steps = walkToward ? `${distanceText(walk!)} ${walkToward}` : 'from the pin';
  return (
    <>
      <b>
        {walk !== undefined && `${dateText(+time, zone, 'short')}, `}
        {clockText(+time, zone)}
      </b>{' '}
      <span>{walk === undefined ? `${distanceText(distance)} away` : steps}</span>{' '}
      <span class="light">
        {[PASSAGES[passage], twilight, phase && phaseText(phase, litShare)].filter(Boolean).join(' · ')}
      </span>
    </>
  );
}
