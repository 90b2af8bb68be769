import { useComputed, useSignal, useSignalEffect } from '@preact/signals';
import type { TargetedKeyboardEvent } from 'preact';
import { useScene } from '../map/scene';
import { config } from '../state/config';
import { reasonOf } from '../state/notices';
import { recording, view } from '../state/store';
import { parseCoordinates, positionText } from './coordinates';
import { goTo } from './go';
import { findPlaces, type Found } from './photon';

const DEBOUNCE_MS = 300;
const BY_COORDINATES = 'Coordinates work, such as 47.27, 11.39.';

/** Places, or a line that says why there are none. */
type Answer = Found[] | string;

/** Null if it takes the search service to answer. */
function answerAtOnce(text: string): Answer | null {
  try {
    const position = parseCoordinates(text);
    if (position) return [{ ...position, name: positionText(position), detail: 'Coordinates' }];
  } catch (error) {
    return reasonOf(error);
  }
  if (text.length < 2) return [];
  return config.value.search ? null : `Search by name is off here. ${BY_COORDINATES}`;
}

export function Search() {
  const { map } = useScene();
  const query = useSignal('');
  const open = useSignal(false);
  const active = useSignal(0);
  const fetched = useSignal<{ query: string; answer: Answer } | null>(null);
  const atOnce = useComputed(() => answerAtOnce(query.value));
  const answer = useComputed(
    () => atOnce.value ?? (fetched.value?.query === query.value ? fetched.value.answer : 'Searching…'),
  );

  useSignalEffect(() => {
    if (atOnce.value) return;
    const [text, cancel] = [query.value, new AbortController()];
    const timer = setTimeout(() => {
      void findPlaces(config.value.search!, text, view.value, cancel.signal)
        .then((places) => (places.length > 0 ? places : 'No place has that name.'))
        .catch((error: unknown) => `The search service failed. ${reasonOf(error)} ${BY_COORDINATES}`)
        .then((answer) => cancel.signal.aborted || (fetched.value = { query: text, answer }));
    }, DEBOUNCE_MS);
    return () => (clearTimeout(timer), cancel.abort());
  });

  const places = open.value && Array.isArray(answer.value) ? answer.value : [];

  function choose(place: Found) {
    open.value = false;
    goTo(map, place);
  }

  function onKeyDown(event: TargetedKeyboardEvent<HTMLInputElement>) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && places.length > 0) active.value = (active.value + step + places.length) % places.length;
    else if (step) open.value = true;
    else if (event.key === 'Enter' && places[active.value]) choose(places[active.value]!);
    else if (event.key === 'Escape' && open.value) open.value = false;
    else return;
    event.preventDefault();
  }

  return (
    <div class="search card" role="search" inert={recording.value}>
      <img src="icon.svg" alt="" width="28" height="28" />
      <input
        type="text"
        role="combobox"
        aria-label="Search for a place or coordinates"
        placeholder="Place or coordinates"
        autocomplete="off"
        spellcheck={false}
        enterkeyhint="go"
        aria-autocomplete="list"
        aria-controls="places"
        aria-expanded={places.length > 0}
        aria-activedescendant={places.length > 0 ? `place-${active.value}` : undefined}
        onInput={(event) => ([query.value, active.value, open.value] = [event.currentTarget.value.trim(), 0, true])}
        onFocus={(event) => (event.currentTarget.select(), (open.value = true))}
        onBlur={() => (open.value = false)}
        onKeyDown={onKeyDown}
      />
      <div class="results card" onMouseDown={(event) => event.preventDefault()}>
        <p role="status">{open.value && typeof answer.value === 'string' && answer.value}</p>
        <ul id="places" role="listbox" aria-label="Places" hidden={places.length === 0}>
          {places.map((place, index) => (
            <li
              key={index}
              id={`place-${index}`}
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
