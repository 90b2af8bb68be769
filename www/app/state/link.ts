/** The share link: the state of the app in the address's fragment. Its format is public; see docs/app.md. */

import { batch, computed, effect, type Signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { reveal } from '../map/frame';
import { readDrawn, writeDrawn } from '../scene/drawn';
import { addLinked } from '../scene/linked';
import { planned } from '../surface/planned';
import { parseInstant, parseZone } from '../time/calendar';
import { config, SAMPLE } from './config';
import { notify, withdraw } from './notices';
import * as store from './store';

interface Field {
  /** Throws on text that makes no sense. Null, for a field that the link lacks, restores the default. */
  read(text: string | null): void;
  /** Null leaves the field out. */
  write(): string | null;
}

const WRITE_DELAY_MS = 250;
/** Marks an entry of the browser's history as written by the app. */
const OWN = 'shadecast';
const LONGEST_NAME = 200;

function check(sound: unknown): asserts sound {
  if (!sound) throw new RangeError('out of range');
}

function number(text: string | undefined, min: number, max: number): number {
  check(text?.trim() && Number(text) >= min && Number(text) <= max);
  return Number(text);
}

function oneOf<T extends string>(options: readonly T[], text: string): T {
  check(options.includes(text as T));
  return text as T;
}

function position(lat?: string, lng?: string): store.Position {
  return { lat: number(lat, -90, 90), lng: store.wrapped(number(lng, -720, 720)) };
}

const rounded = (value: number, digits: number) => String(Number(value.toFixed(digits)));
const ids = (list: { id: string }[]) => list.map(({ id }) => id);

function optional<T>(
  value: Signal<T>,
  parse: (text: string) => T,
  format: (value: NonNullable<T>) => string = String,
): Field {
  const initial = value.peek();
  return {
    read: (text) => void (value.value = text === null ? initial : parse(text)),
    write() {
      const now = value.value ?? null;
      return now === null || now === initial ? null : format(now);
    },
  };
}

const flag = (value: Signal<boolean>) =>
  optional(
    value,
    (text) => oneOf(['0', '1'], text) === '1',
    (isOn) => String(Number(isOn)),
  );

const point = (value: Signal<store.Position | null>) =>
  optional(
    value,
    (text) => position(...(text.split('/') as [string, string])),
    ({ lat, lng }) => `${rounded(lat, 6)}/${rounded(lng, 6)}`,
  );

/** In the order of reading: a time without an offset needs the zone, which needs the place. */
const FIELDS: Record<string, Field> = {
  map: {
    read(text) {
      if (text === null) return;
      const [zoom, lat, lng, bearing = '0', pitch = '0'] = text.split('/');
      store.view.value = {
        ...position(lat, lng),
        zoom: number(zoom, -2, 24),
        bearing: number(bearing, -360, 360),
        pitch: number(pitch, 0, 85),
      };
    },
    write() {
      const { zoom, lat, lng, bearing, pitch } = store.view.value;
      const digits = zoom > 14 ? 7 : 5;
      const tilt = bearing || pitch ? [rounded(bearing, 1), rounded(pitch, 1)] : [];
      return [rounded(zoom, 2), rounded(lat, digits), rounded(lng, digits), ...tilt].join('/');
    },
  },
  tz: optional(store.chosenZone, parseZone),
  t: {
    read(text) {
      if (text !== null) store.time.value = parseInstant(text, store.zone.peek());
    },
    write: () => new Date(store.time.value).toISOString().replace(/\.\d+/, ''),
  },
  mode: optional(store.mode, (text) => oneOf(store.MODES, text)),
  body: optional(store.body, (text) => oneOf(['sun', 'moon'], text)),
  period: optional(store.period, (text) => oneOf(store.PERIODS, text)),
  days: optional(store.rangeDays, (text) => Math.round(number(text, 1, 366))),
  between: optional(store.between, (text) => {
    check(/^([01]\d|2[0-3]):[0-5]\d-(([01]\d|2[0-3]):[0-5]\d|24:00)$/.test(text) && text.slice(0, 5) !== text.slice(6));
    return text;
  }),
  above: optional(store.above, (text) => number(text, 0, 1000)),
  sunny: optional(store.sunnyAt, (text) => 30 * Math.round(number(text, 30, 1410) / 30)),
  pin: point(store.pin),
  target: point(store.target),
  tower: optional(store.targetHeight, (text) => number(text, 0, 1000)),
  snap: flag(store.targetSnaps),
  place: {
    read(text) {
      const pin = store.pin.peek();
      if (text && pin) store.pin.value = { ...pin, name: text.slice(0, LONGEST_NAME) };
    },
    write: () => store.pin.value?.name ?? null,
  },
  facing: {
    read(text) {
      const pin = store.pin.peek();
      if (text !== null && pin) store.pin.value = { ...pin, facing: number(text, 0, 360) };
    },
    write: () => store.pin.value?.facing?.toString() ?? null,
  },
  top: {
    read(text) {
      const pin = store.pin.peek();
      if (text === '1' && pin) store.pin.value = { ...pin, onTop: true };
    },
    write: () => (store.pin.value?.onTop ? '1' : null),
  },
  height: optional(store.pinHeight, (text) => number(text, 0, 1000)),
  tilt: optional(store.arrayTilt, (text) => number(text, 0, 90)),
  azimuth: {
    read(text) {
      for (const side of ['north', 'south'] as const) {
        const isGiven = text !== null && side === store.hemisphere.peek();
        store.arrayAzimuths[side].value = isGiven ? number(text, 0, 360) : store.USUAL_ARRAY[side];
      }
    },
    write() {
      const azimuth = store.arrayAzimuths[store.hemisphere.value].value;
      return azimuth === store.USUAL_ARRAY[store.hemisphere.value] ? null : String(azimuth);
    },
  },
  terrain: flag(store.terrain3d),
  globe: flag(store.globe),
  flat: flag(store.flatTown),
  show: optional(store.showing, (text) => oneOf(['before', 'after', 'difference'], text)),
  dem: optional(store.elevationId, (text) =>
    /^https?:\/\//.test(text) ? text : oneOf(ids([...config.value.elevation, SAMPLE]), text),
  ),
  land: flag(store.belowSeaLevel),
  basemap: optional(store.basemapId, (text) => oneOf([...ids(config.value.basemaps), store.RELIEF], text)),
  plain: flag(store.plainShade),
  color: optional(
    store.shadeColor,
    (text) => (check(/^[\da-f]{6}$/i.test(text)), `#${text}`),
    (color) => color.slice(1),
  ),
  opacity: optional(store.shadeOpacity, (text) => number(text, 0, 1)),
  drawn: {
    read: (text) => void (text !== null && addLinked(readDrawn(text))),
    write: () => writeDrawn(planned.value) || null,
  },
};

export const fragment = computed(() => {
  const pairs = Object.entries(FIELDS).flatMap(([name, field]) => {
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
    for (const [name, field] of Object.entries(FIELDS)) {
      try {
        field.read(given.get(name));
        if (damaged.delete(name)) applied.add(name);
      } catch {
        field.read(null);
      }
    }
    if (applied.has('pin') && !applied.has('map')) {
      const { lng, lat } = store.pin.peek()!;
      [store.view.value, store.panel.value] = [{ lng, lat, zoom: store.PLACE_ZOOM, bearing: 0, pitch: 0 }, 'place'];
      // A time without an offset is that of the place, which is known only now.
      if (applied.add('map').has('t')) FIELDS.t!.read(given.get('t'));
    }
  });
  const names = [...damaged].slice(0, 5).map((name) => `“${name.slice(0, 20)}”`);
  if (names.length === 0) withdraw('link');
  else notify('link', `Part of this link is damaged and was left out: ${names.join(', ')}. Ask for the link again.`);
  return applied;
}

/** Makes a change that the browser's Back button undoes. */
export function asNewStep(change: () => void): void {
  const before = fragment.peek();
  history.replaceState(OWN, '', before);
  change();
  if (fragment.peek() !== before) history.pushState(OWN, '', fragment.peek());
}

/** Keeps the address up to date, and follows a link that is pasted over it. */
export function followAddress(map: MapLibreMap): void {
  if (store.panel.value === 'place' && store.pin.value) reveal(map, store.pin.value);
  // Browsers limit how often a page may replace its address, so this waits for a pause.
  effect(() => {
    const hash = fragment.value;
    const timer = setTimeout(() => history.replaceState(OWN, '', hash), WRITE_DELAY_MS);
    return () => clearTimeout(timer);
  });
  // Going back undoes a search, and not the drawing that was done since.
  // `hashchange` comes later than this, when that timer may have put the old address back.
  addEventListener('popstate', () => goToLink(map, isOwnAddress() ? withoutDrawn(location.hash) : location.hash));
}

export function goToLink(map: MapLibreMap, hash: string): void {
  openLink(hash);
  const { lng, lat, ...camera } = store.view.value;
  map.jumpTo({ center: { lng, lat }, ...camera });
  if (store.panel.value !== 'place') return;
  if (store.pin.value) reveal(map, store.pin.value);
  else store.panel.value = null;
}

/** Whether the app wrote the address in this tab, and it was not pasted or followed. */
export const isOwnAddress = () => history.state === OWN;

export const withoutDrawn = (hash: string) => hash.replace(/&drawn=[^&]*/, '');
