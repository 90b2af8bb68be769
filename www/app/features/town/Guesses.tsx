/** In the place's panel: the range of an answer that rests on guessed heights, and fields for the real ones. */

import { useSignal } from '@preact/signals';
import { Undo2 } from 'lucide-preact';
import type { TargetedEvent } from 'preact';
import { useEffect, useContext } from 'preact/hooks';
import type { GuessedBuilding } from 'shadecast';
import type { Position } from '../../kit/map/position';
import { hoursText } from '../../kit/text/format';
import { Field, IconButton, Problem } from '../../kit/widgets/controls';
import { Removing } from '../../kit/widgets/Remove';
import { pin } from '../../model/question/pin';
import { MAX_HEIGHT } from '../../model/scene/planned';
import { isRealHeight, removeThing, things, type Thing } from '../../model/scene/things';
import { giveHeight, guesses, pointedGuess } from './guesses';
import { compassOf, STOREY } from './Standing';

/** Real heights that were given within so many metres of the pin are listed, so that they can be taken back. */
const NEARBY = 200;
const METRES_PER_DEGREE = 111_320;

/** Metres and degrees from north, from one position to another nearby. */
function wayTo(from: Position, to: Position) {
  const east = (((to.lng - from.lng + 540) % 360) - 180) * Math.cos((from.lat * Math.PI) / 180);
  const north = to.lat - from.lat;
  return { distance: Math.hypot(east, north) * METRES_PER_DEGREE, azimuth: (Math.atan2(east, north) * 180) / Math.PI };
}

const whereText = ({ distance, azimuth }: { distance: number; azimuth: number }) =>
  `${Math.round(distance)} m ${compassOf(azimuth)}`;

function positionOf({ geometry }: Thing): Position {
  const [lng, lat] = geometry.coordinates as [number, number];
  return { lng, lat };
}

export function Guesses() {
  const at = pin.value;
  const { range, isDay, buildings = [] } = guesses.value ?? {};
  const isNear = (thing: Thing) => at && isRealHeight(thing) && wayTo(at, positionOf(thing)).distance < NEARBY;
  const given = things.value.filter(isNear);
  if (!at || given.length + buildings.length === 0) return null;
  const text = (hours: number) => (isDay ? hoursText(hours) : `${Math.round(hours).toLocaleString('en')} h`);
  // A building stays among the guessed ones until the place has been surveyed again.
  const isOpen = ({ position }: GuessedBuilding) => given.every((it) => wayTo(position, positionOf(it)).distance > 0.1);
  return (
    <details class="guesses">
      <summary>
        {range ? (
          <>
            <b>{range.map(text).join(' to ')}</b>
            {isDay ? '' : ' a year'}, by guessed heights.
          </>
        ) : buildings.length > 0 ? (
          'This building’s height is guessed.'
        ) : (
          'With the heights that you gave.'
        )}{' '}
        <span class="link">
          {range ? 'Enter real ones' : buildings.length > 0 ? 'Enter the real one' : 'Change them'}
        </span>
      </summary>
      <div class="stack">
        {buildings.filter(isOpen).map((building) => (
          <GuessedRow key={String(building.outline[0])} building={building} />
        ))}
        {given.map((thing) => (
          <GivenRow key={thing.properties.name} thing={thing} from={at} />
        ))}
      </div>
    </details>
  );
}

function GuessedRow({ building }: { building: GuessedBuilding }) {
  const name = building.isOwn ? 'This building' : `${building.name || 'Building'}, ${whereText(building)}`;
  const point = () => (pointedGuess.value = building);
  const unpoint = () => void (pointedGuess.value = null);
  useEffect(() => unpoint, []);
  return (
    <div role="group" aria-label={name} onPointerEnter={point} onFocusIn={point} onPointerLeave={unpoint}>
      <p>{name}</p>
      <HeightFields at={building.position} guess={building.height} />
    </div>
  );
}

function GivenRow({ thing, from }: { thing: Thing; from: Position }) {
  const removing = useContext(Removing);
  const name = `Your height, ${whereText(wayTo(from, positionOf(thing)))}`;
  return (
    <div role="group" aria-label={name}>
      <p>
        {name}{' '}
        <IconButton icon={Undo2} label="Guess it again" onClick={() => removing(name, () => removeThing(thing))} />
      </p>
      <HeightFields at={positionOf(thing)} height={thing.properties.height as number} />
    </div>
  );
}

/** A number counts once it is entered, and not while it is typed: each changes the whole town. */
function HeightFields({ at, height, guess }: { at: Position; height?: number; guess?: number }) {
  const problem = useSignal('');
  function field(label: string, metres: number) {
    const shown = (value?: number) => (value === undefined ? '' : String(Number((value / metres).toFixed(1))));
    const most = Math.floor(MAX_HEIGHT / metres);
    function enter({ currentTarget: { value, valueAsNumber: number } }: TargetedEvent<HTMLInputElement>) {
      const isSound = number >= 0 && number <= most;
      problem.value = isSound || value === '' ? '' : `Enter a number from 0 to ${most.toLocaleString('en')}.`;
      if (isSound) giveHeight(at, number * metres);
    }
    return (
      <Field label={label}>
        <input
          key={height}
          type="number"
          step="any"
          defaultValue={shown(height)}
          placeholder={guess === undefined ? '' : `about ${Math.round(guess / metres)}`}
          onChange={enter}
        />
      </Field>
    );
  }
  return (
    <>
      <div class="row">
        {field('Height, m', 1)}
        {field('or floors', STOREY)}
      </div>
      <Problem>{problem.value}</Problem>
    </>
  );
}
