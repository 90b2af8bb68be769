/** In the place's panel: what the pin stands on, its side and floor, and what a proposal does to it. */

import { batch, computed, effect, type Signal } from '@preact/signals';
import { surveyPlace, type Place } from 'shadecast';
import { findThing } from 'shadecast/town';
import { lens } from '../../kit/state/lens';
import { hoursText } from '../../kit/text/format';
import { Facts, NumberField, Select } from '../../kit/widgets/controls';
import { notify } from '../../kit/work/notices';
import { freshAnswer, resource } from '../../kit/work/resource';
import { shownBody } from '../../model/question/mode';
import { pin, pinHeight, placeView, setPin } from '../../model/question/pin';
import { midnights, placeDay, stanceOf, survey, type Survey } from '../../model/question/survey';
import { showing } from '../../model/scene/proposal';
import { terrain } from '../../model/scene/surface';
import { addThing, pointOf, things } from '../../model/scene/things';
import { isNear } from '../../model/view/view';
import { openOnTop, panel } from '../../model/view/workspace';
import { sides as proposal } from './Comparison';
import { pinOnWall } from './pin';

const POINTS = ['north', 'north-east', 'east', 'south-east', 'south', 'south-west', 'west', 'north-west'];
export const compassOf = (azimuth: number) => POINTS[Math.round(azimuth / 45 + 8) % 8]!;

/** In metres: a storey, and the middle of a window above its floor. */
export const STOREY = 3;
const WINDOW = 1.6;
/** In degrees. A roof that is flatter has no direction worth telling. */
const FLATTEST = 3;

const metres = (value: number) => `${Number(value.toFixed(1))} m`;
const bearing = (azimuth: number) => `${compassOf(azimuth)} (${Math.round(azimuth) % 360}°)`;

const isBuilt = computed(() => (survey.value.value?.place.standsOn.kind ?? 'ground') !== 'ground');

/** Whether the pin stands beneath a balcony, an arcade or a canopy of a model. */
const isBeneath = computed(() => {
  const { value, pending } = survey.value;
  const { kind, covered } = value?.place.standsOn ?? {};
  return !pending && kind === 'ground' && !!covered && !value?.at.onTop && value?.at.facing === undefined;
});

// A solar panel lies on a balcony or a canopy, and not beneath it.
effect(() => {
  if (isBeneath.value && placeView.value === 'energy') pin.value = { ...pin.peek()!, onTop: true };
});

/** The building under the pin or behind it. */
const building = resource((signal) => {
  const at = pin.value;
  const ground = terrain.value;
  if (!at || !ground || !isBuilt.value || panel.value !== 'place') return null;
  return findThing(ground, at, { signal });
});

/** The same place on the other side of the proposal. */
const otherwise = resource((signal) => {
  const { before, after } = proposal.value ?? {};
  const at = pin.value;
  if (!at || !before || !after || panel.value !== 'place') return null;
  const options = { ...stanceOf(at), height: pinHeight.value, signal };
  return surveyPlace(showing.value === 'before' ? after : before, at, options);
});

function standsOn(
  { standsOn: { kind, aboveGround, tilt, azimuth, covered } }: Place,
  height: number,
): string | undefined {
  if (kind === 'wall') return `A wall facing ${bearing(azimuth)}, ${metres(height)} above the street`;
  if (kind === 'ground') return covered ? 'The ground, beneath a part of a building' : undefined;
  const pitch = tilt >= FLATTEST ? `, tilted ${Math.round(tilt)}° to the ${bearing(azimuth)}` : '';
  return `${kind === 'roof' ? 'A roof' : 'A roof or a treetop'}, ${metres(aboveGround)} above the street${pitch}`;
}

export function Standing({ place, height }: Survey) {
  const on = standsOn(place, height);
  const sky = place.verticalSkyComponent;
  const other = otherwise.value.pending || shownBody.value === 'moon' ? undefined : otherwise.value.value;
  const [before, after] = showing.value === 'before' ? [place, other] : [other, place];
  const change = (text: (place: Place) => string) => before && after && `${text(before)} → ${text(after)}`;
  const percent = ({ verticalSkyComponent = 0 }: Place) => `${verticalSkyComponent.toFixed(1)}%`;
  const year = (each: Place) =>
    `${Math.round(each.hours(midnights.value[0]!, midnights.value.at(-1)!)).toLocaleString('en')} h`;
  const rows: [string, string | undefined | false][] = [
    ['On', on],
    ['Vertical sky component', sky !== undefined && (change(percent) ?? percent(place))],
    ['This day, before → after', change((each) => hoursText(each.hours(...placeDay.value)))],
    ['This year', change(year)],
    [
      'The proposal',
      before && after && before.standsOn.kind !== after.standsOn.kind && 'Changes what the pin stands on',
    ],
  ];
  const shown = rows.filter((row): row is [string, string] => !!row[1]);
  return shown.length > 0 ? <Facts rows={shown} /> : null;
}

const floor = lens(
  () => Math.max(Math.round((pinHeight.value - WINDOW) / STOREY), 0),
  (storeys) => (pinHeight.value = Number((WINDOW + STOREY * storeys).toFixed(1))),
);

/** A building offers its own walls. Elsewhere an upright surface can face any way. */
function sidesAtPin() {
  const found = isBuilt.value ? building.value.value : undefined;
  const sides = found?.sides.length ? found.sides : POINTS.map((_, point) => ({ ...pin.value!, facing: 45 * point }));
  return { found, sides };
}

/** The side that was chosen last. */
let wantedSide = '';

/** A level pin may stand on a building that is still being looked up, and a window belongs in that building's wall. */
async function chooseSide(name: string) {
  const at = pin.value!;
  wantedSide = name;
  if (at.facing === undefined) await freshAnswer(survey).then(() => freshAnswer(building));
  if (pin.value !== at) return;
  const { found, sides } = sidesAtPin();
  const side = sides.find((each) => compassOf(each.facing) === wantedSide);
  if (side) return pinOnWall(side, side.facing, pinHeight.value || WINDOW);
  const { lng, lat } = found ?? at;
  setPin({ lng, lat, onTop: wantedSide === 'top' || !!found });
}

export function SideAndFloor() {
  const { found, sides } = sidesAtPin();
  const facing = pin.value?.facing ?? null;
  // From far away the choice would only be clutter.
  if (facing === null && !found && !isNear.value) return null;
  const options = Object.fromEntries([
    ['none', found ? 'The roof' : 'Level'],
    ...(isBeneath.value ? [['top', 'On top']] : []),
    ...[...sides.map((side) => side.facing), facing ?? []]
      .flat()
      .map((each) => [compassOf(each), bearing(each).replace(/^./, (first) => first.toUpperCase())]),
  ]) as Record<string, string>;
  return (
    <div class="row">
      <Select
        label="Side"
        value={lens(
          () => (facing === null ? 'none' : compassOf(facing)),
          (name) => void chooseSide(name),
        )}
        options={options}
      />
      {facing !== null && <NumberField label="Floor, ground is 0" value={floor} min={0} max={300} step={1} />}
    </div>
  );
}

export function PlaceActions({ place, height }: Survey) {
  const facing = place.facing ?? null;
  const { kind, tilt, azimuth } = place.standsOn;
  function add() {
    const at = pointOf(place.position);
    const isThere = things.value.some(
      ({ geometry, properties: own }) =>
        String(geometry.coordinates) === String(at.coordinates) &&
        (facing === null ? own.kind === 'roof' : own.height === height && own.facing === facing),
    );
    if (!isThere && facing !== null) addThing('window', at, { height, facing });
    else if (!isThere) addThing('roof', at, { tilt: Math.round(tilt), azimuth: Math.round(azimuth), kwp: 5 });
    const action = { label: 'Show the study', run: () => (panel.value = 'town') };
    notify('study', `The ${facing === null ? 'roof' : 'window'} is in the study.`, { calm: true, action });
  }
  if (shownBody.value === 'moon') return null;
  return (
    <div class="row">
      <button class="button" onClick={() => openOnTop('takers')}>
        What takes my sun?
      </button>
      {(facing !== null || kind !== 'ground') && (
        <button class="button" disabled={survey.value.pending} onClick={add}>
          Add to the study
        </button>
      )}
    </div>
  );
}

/** Offers the face that the pin is on for a solar panel. */
export function FacePanel({ place, tilt, azimuth }: { place: Place; tilt: Signal<number>; azimuth: Signal<number> }) {
  const { kind, ...face } = place.standsOn;
  const own = [Math.round(face.tilt), Math.round(face.azimuth) % 360] as const;
  if (kind === 'ground' || (own[0] === tilt.value && own[1] === azimuth.value)) return null;
  return (
    <button class="button" onClick={() => batch(() => ([tilt.value, azimuth.value] = own))}>
      Use this {kind === 'wall' ? 'wall' : 'roof'}:{' '}
      {own[0] < FLATTEST ? 'level' : `${own[0]}°, facing ${bearing(own[1])}`}
    </button>
  );
}
