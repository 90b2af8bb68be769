import { useComputed, useSignal, useSignalEffect } from '@preact/signals';
import type { TargetedEvent, TargetedKeyboardEvent } from 'preact';
import { useId, useRef } from 'preact/hooks';
import { dependOn } from '../../kit/state/depend-on';
import { positionText } from '../../kit/text/format';
import { reasonOf } from '../../kit/text/problems';
import { Details } from '../../kit/widgets/controls';
import { config } from '../../model/settings/config';
import { middle } from '../../model/view/view';
import { recording } from '../../model/view/workspace';
import { parseCoordinates } from './coordinates';
import type { Destination } from './go';
import { findPlaces, type Found } from './photon';

const DEBOUNCE_MS = 300;
const BY_COORDINATES = 'Coordinates work, such as 47.27, 11.39.';

/** Places, or a line that says why there are none. */
interface Answer {
  places?: Found[];
  says?: string;
  /** The error, if the service failed. */
  cause?: unknown;
}

/** Null if it takes the search service to answer. */
function answerAtOnce(text: string): Answer | null {
  try {
    const position = parseCoordinates(text);
    if (position) return { places: [{ ...position, name: positionText(position), detail: 'Coordinates' }] };
  } catch (error) {
    return { says: reasonOf(error) };
  }
  if (text.length < 2) return {};
  return config.value.search ? null : { says: `Search by name is off here. ${BY_COORDINATES}` };
}

const answerByName = (text: string, signal: AbortSignal): Promise<Answer> =>
  findPlaces(config.value.search!, text, middle.value, signal).then(
    (places) => (places.length > 0 ? { places } : { says: 'No place has that name.' }),
    (cause: unknown) => ({ says: `The search service failed. Press Enter to try again. ${BY_COORDINATES}`, cause }),
  );

export interface SearchProps {
  label: string;
  hint: string;
  /** Whether it is the app's own search, and no field of a panel. */
  isMain?: boolean;
  onChoose: (place: Destination, name?: string) => void;
}

export function Search({ label, hint, isMain, onChoose }: SearchProps) {
  const id = useId();
  const query = useSignal('');
  const open = useSignal(false);
  const active = useSignal(0);
  const fetched = useSignal<{ query: string; answer: Answer } | null>(null);
  /** Counts the requests that Enter has asked for. */
  const attempts = useSignal(0);
  /** Enter was pressed before there was an answer, so the first place is wanted as soon as it comes. */
  const eager = useRef(false);
  const asking = useRef(false);
  const atOnce = useComputed(() => answerAtOnce(query.value));
  const answer = useComputed(
    () => atOnce.value ?? (fetched.value?.query === query.value ? fetched.value.answer : { says: 'Searching…' }),
  );

  useSignalEffect(() => {
    if (atOnce.value) return;
    const text = query.value;
    const cancel = new AbortController();
    dependOn(attempts);
    async function ask() {
      asking.current = true;
      const answer = await answerByName(text, cancel.signal);
      if (cancel.signal.aborted) return;
      fetched.value = { query: text, answer };
      if (eager.current && answer.places) choose(answer.places[0]!);
      else if (eager.current) open.value = true;
      asking.current = eager.current = false;
    }
    const timer = setTimeout(() => void ask(), eager.current ? 0 : DEBOUNCE_MS);
    return () => (clearTimeout(timer), cancel.abort(), (asking.current = false));
  });

  const places = (open.value && answer.value.places) || [];

  function choose(place: Found) {
    open.value = false;
    onChoose(place, atOnce.peek() ? undefined : place.name);
  }

  function enter() {
    const place = answer.value.places?.[active.value];
    if (place) return choose(place);
    open.value = true;
    if (atOnce.value) return;
    eager.current = true;
    fetched.value = null;
    if (!asking.current) attempts.value++;
  }

  function onInput({ currentTarget }: TargetedEvent<HTMLInputElement>) {
    eager.current = false;
    query.value = currentTarget.value.trim();
    active.value = 0;
    open.value = true;
  }

  function onKeyDown(event: TargetedKeyboardEvent<HTMLInputElement>) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && places.length > 0) active.value = (active.value + step + places.length) % places.length;
    else if (step) open.value = true;
    else if (event.key === 'Enter' && !event.isComposing) enter();
    else if (event.key === 'Escape' && open.value) open.value = eager.current = false;
    else return;
    event.preventDefault();
  }

  return (
    <div
      class={isMain ? 'search card' : 'search in-panel'}
      role={isMain ? 'search' : undefined}
      inert={recording.value}
    >
      {isMain && <img src="icon.svg" alt="" width="28" height="28" />}
      <input
        type="text"
        role="combobox"
        aria-label={label}
        placeholder={hint}
        autocomplete="off"
        spellcheck={false}
        enterkeyhint="go"
        aria-autocomplete="list"
        aria-controls={id}
        aria-expanded={places.length > 0}
        aria-activedescendant={places.length > 0 ? `${id}-${active.value}` : undefined}
        onInput={onInput}
        onFocus={(event) => (event.currentTarget.select(), (open.value = true))}
        onBlur={() => (open.value = false)}
        onKeyDown={onKeyDown}
      />
      <div class="results card" onMouseDown={(event) => event.preventDefault()}>
        <p role="status">{open.value && answer.value.says}</p>
        {open.value && <Details cause={answer.value.cause} />}
        <ul id={id} role="listbox" aria-label="Places" hidden={places.length === 0}>
          {places.map((place, index) => (
            <li
              key={index}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === active.value}
              onClick={() => choose(place)}
            >
              {place.name} <small>{place.detail}</small>
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}
