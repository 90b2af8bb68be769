/** The share link: the app's state in the address's fragment. It is public; see docs/reference/share-links.md. */

import { batch, computed } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { TARGET_FIELDS } from '../features/alignments/target';
import { MAP_FIELDS } from '../features/map/choices';
import { MEASURE_FIELDS } from '../features/measures/sunny-at';
import { ARRAY_FIELDS } from '../features/place/array';
import { TOWN_FIELDS } from '../features/town/stored';
import { WALK_FIELDS } from '../features/walk/state';
import { reveal } from '../kit/map/frame';
import type { LinkField } from '../kit/state/link-fields';
import { notify, withdraw } from '../kit/work/notices';
import { MODE_FIELDS } from '../model/question/mode';
import { pin, PIN_FIELDS } from '../model/question/pin';
import { TIME_FIELDS } from '../model/question/time';
import { DRAWN_FIELDS } from '../model/scene/linked';
import { PROPOSAL_FIELDS } from '../model/scene/proposal';
import { BASEMAP_FIELDS } from '../model/view/basemap';
import { PLACE_ZOOM, view, VIEW_FIELDS } from '../model/view/view';
import { panel } from '../model/view/workspace';

/** Each owner declares its own fields. */
const FIELDS = {
  ...VIEW_FIELDS,
  ...BASEMAP_FIELDS,
  ...TIME_FIELDS,
  ...MODE_FIELDS,
  ...PIN_FIELDS,
  ...PROPOSAL_FIELDS,
  ...DRAWN_FIELDS,
  ...MEASURE_FIELDS,
  ...TARGET_FIELDS,
  ...ARRAY_FIELDS,
  ...MAP_FIELDS,
  ...TOWN_FIELDS,
  ...WALK_FIELDS,
};

/** The order of writing and of reading. A time without an offset needs the zone, and the pin's details need the pin. */
// prettier-ignore
const ORDER = [
  'map', 'tz', 't', 'mode', 'body', 'period', 'days', 'between', 'above', 'sunny', 'pin', 'target', 'tower', 'snap',
  'place', 'facing', 'top', 'height', 'tilt', 'azimuth', 'terrain', 'globe', 'flat', 'show', 'dem', 'land', 'basemap',
  'plain', 'color', 'opacity',
];

/** A field that `ORDER` does not name comes after those that it does. */
const rankOf = (name: string) => (ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length);
const ordered = Object.entries<LinkField>(FIELDS).sort(([a], [b]) => rankOf(a) - rankOf(b));

export const fragment = computed(() => {
  const pairs = ordered.flatMap(([name, field]) => {
    const text = field.write();
    return text === null ? [] : `${name}=${encodeURIComponent(text).replaceAll(/%2F|%3A/g, decodeURIComponent)}`;
  });
  return `#${pairs.join('&')}`;
});

/** Applies every sound field of a link, and names the others in a notice. Returns the names of those it applied. */
export function openLink(hash: string): Set<string> {
  // In a fragment a plus is the sign of an offset, not a space.
  const given = new URLSearchParams(hash.slice(1).replaceAll('+', '%2B'));
  const damaged = new Set(given.keys());
  const applied = new Set<string>();
  batch(() => {
    for (const [name, field] of ordered) {
      try {
        field.read(given.get(name));
        if (damaged.delete(name)) applied.add(name);
      } catch {
        field.read(null);
      }
    }
    if (applied.has('pin') && !applied.has('map')) {
      const { lng, lat } = pin.peek()!;
      view.value = { lng, lat, zoom: PLACE_ZOOM, bearing: 0, pitch: 0 };
      panel.value = 'place';
      // A time without an offset is that of the place, which is known only now.
      if (applied.add('map').has('t')) FIELDS.t.read(given.get('t'));
    }
    if (applied.has('find')) panel.value = 'align';
  });
  const names = [...damaged].slice(0, 5).map((name) => `“${name.slice(0, 20)}”`);
  if (names.length === 0) withdraw('link');
  else notify('link', `Part of this link is damaged and was left out: ${names.join(', ')}. Ask for the link again.`);
  return applied;
}

export function revealPin(map: MapLibreMap): void {
  if (panel.value === 'place' && pin.value) reveal(map, pin.value);
}

export function goToLink(map: MapLibreMap, hash: string): void {
  openLink(hash);
  const { lng, lat, ...camera } = view.value;
  map.jumpTo({ center: { lng, lat }, ...camera });
  revealPin(map);
}

export const withoutDrawn = (hash: string) => hash.replace(/&drawn=[^&]*/, '');

/** The link as a scene stores it. The scene holds its drawn things itself. */
export const sceneLink = computed(() => withoutDrawn(fragment.value).slice(1));
