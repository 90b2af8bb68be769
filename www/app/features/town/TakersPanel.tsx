import { useSignal } from '@preact/signals';
import type { FunctionComponent } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { Taker } from 'shadecast';
import { useMap } from '../../kit/map/context';
import { frame } from '../../kit/map/frame';
import { daysFrom } from '../../kit/text/calendar';
import { distanceText, hoursText, MONTHS } from '../../kit/text/format';
import { Segmented } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';
import { Trouble } from '../../kit/widgets/Trouble';
import { Assumed, Warnings } from '../../kit/widgets/Warnings';
import { ofPin } from '../../model/question/pin';
import { midnights, placeDate, placeDay, placeYear, placeZone, survey, type Survey } from '../../model/question/survey';
import { planned } from '../../model/scene/planned';
import { troubleOf } from '../../model/scene/source';
import { panel } from '../../model/view/workspace';
import { pointedTaker } from './shown';
import { SkyMarks } from './SkyMarks';
import { compassOf } from './Standing';

const LISTED = 8;
/** The map makes room for what lies within so many metres. For more it would have to lose sight of the window. */
const FRAMED = 250;

const period = ofPin.signal<'day' | 'season' | 'year'>('year');

/** The period's two ends, and its words. A season is three whole months, as in meteorology. */
function periodShown(): [from: Date, to: Date, words: string] {
  const [date, zone] = [placeDate.value, placeZone.value];
  if (period.value === 'year') return [midnights.value[0]!, midnights.value.at(-1)!, `in ${placeYear.value}`];
  if (period.value === 'day') return [...placeDay.value, `on ${date.day} ${MONTHS[date.month - 1]}`];
  const first = date.with({ day: 1 }).subtract({ months: date.month % 3 });
  const { from, to } = daysFrom(first, first.until(first.add({ months: 3 })).days, zone);
  return [new Date(from), new Date(to), `from ${MONTHS[first.month - 1]} to ${MONTHS[(first.month + 1) % 12]}`];
}
const KINDS = {
  terrain: 'Ridge',
  building: 'Building',
  tree: 'Trees',
  surface: 'Roofs or trees',
  wall: 'Its own wall',
  roof: 'Its own roof',
};

const amount = (hours: number) =>
  period.value === 'day' ? hoursText(hours) : `${Math.round(hours).toLocaleString('en')} h`;

interface Props {
  /** Draws the skyline, with `Marks` on it. */
  Skyline: FunctionComponent<Pick<Survey, 'place' | 'at'> & { Marks: typeof SkyMarks }>;
}

export function TakersPanel({ Skyline }: Props) {
  const { value, error, pending } = survey.value;
  return (
    <Panel title="What takes my sun?" isAnswer>
      <Segmented label="Period" value={period} options={{ day: 'This day', season: 'Season', year: 'Year' }} />
      <div class="stack" aria-busy={pending}>
        {value && <Takers key={value.place} {...value} Skyline={Skyline} />}
        {error !== undefined && <Trouble {...troubleOf(error)} />}
      </div>
      <button class="button" onClick={() => (panel.value = 'place')}>
        Back to the place
      </button>
    </Panel>
  );
}

function Takers({ place, at, Skyline }: Survey & Props) {
  const { map } = useMap();
  const [from, to, words] = periodShown();
  const least = period.value === 'day' ? 1 / 120 : 0.5;
  const [takers, left, warnings] = useMemo(
    () => [place.takers(from, to), place.hours(from, to), place.warnings(from, to)] as const,
    [place, +from, +to],
  );
  // A pointer lights one up as it passes. A click or a tap keeps it lit.
  const hovered = useSignal<number | null>(null);
  const kept = useSignal<number | null>(null);
  const pointed = takers[hovered.value ?? kept.value ?? -1];
  useEffect(() => void (kept.value = null), [kept, takers]);
  useEffect(() => {
    pointedTaker.value = pointed ?? null;
    return () => void (pointedTaker.value = null);
  }, [pointed]);

  function keep(index: number) {
    kept.value = kept.value === index ? null : index;
    const { position, distance } = takers[index]!;
    if (kept.value === null || distance > FRAMED || map.getBounds().contains(position)) return;
    frame(map, { lng: [at.lng, position.lng], lat: [at.lat, position.lat] }, map.getZoom());
  }
  const sum = (some: Taker[]) => some.reduce((all, { hours }) => all + hours, 0);
  const listed = takers.filter(({ hours }) => hours >= least).slice(0, LISTED);
  const rest = sum(takers.slice(listed.length));
  return (
    <>
      <p class="headline">
        <span>
          <b>{amount(sum(takers))}</b> lost {words}, and {amount(left)} left
        </span>
      </p>
      <Skyline place={place} at={at} Marks={SkyMarks} />
      <ul class="takers" aria-label="What takes the sun">
        {listed.map((taker, index) => (
          <li key={index}>
            <button
              aria-pressed={kept.value === index}
              style={{ '--share': taker.hours / takers[0]!.hours }}
              onPointerEnter={({ pointerType }) => pointerType === 'mouse' && (hovered.value = index)}
              onPointerLeave={() => (hovered.value = null)}
              onClick={() => keep(index)}
            >
              <span>
                {nameOf(taker)} <small>{whereOf(taker)}</small>
              </span>
              <b>{amount(taker.hours)}</b>
            </button>
          </li>
        ))}
      </ul>
      <p class="note">
        {rest >= least && `Smaller things take ${amount(rest)} more. `}
        Hours are lost against a level horizon, under a clear sky. Something else may stand behind what takes them.
      </p>
      <Warnings list={warnings} />
      <Assumed list={place.assumptions} />
    </>
  );
}

/** The surface does not know a drawn building's name, so that renaming it shades nothing anew. */
function nameOf({ name, kind, outline }: Taker): string {
  const isCorner = ([lng, lat]: number[]) => outline.some((at) => Math.hypot(at[0] - lng!, at[1] - lat!) < 1e-7);
  const drawn = kind === 'building' && planned.value.find(({ corners }) => corners.filter(isCorner).length >= 3);
  return drawn ? drawn.name.value : (kind !== 'wall' && name) || KINDS[kind];
}

const whereOf = ({ kind, distance, azimuth, guessed }: Taker) =>
  ['wall', 'roof'].includes(kind)
    ? ''
    : `${distanceText(distance)} ${compassOf(azimuth)}${guessed ? ', height guessed' : ''}`;
