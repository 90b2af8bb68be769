/** What the person has chosen. Everything on the screen follows from these signals. */

import { batch, computed, signal } from '@preact/signals';
import zoneAt from '@photostructure/tz-lookup';
import type { Body, Terrain } from 'shadecast';

export interface Position {
  lng: number;
  lat: number;
}

export interface View extends Position {
  zoom: number;
  bearing: number;
  pitch: number;
}

export const PERIODS = ['day', 'week', 'month', 'year', 'range'] as const;
export const MODES = ['shade', 'hours', 'energy', 'sky', 'first', 'last'] as const;
export type Mode = (typeof MODES)[number];
export type Period = (typeof PERIODS)[number];
export type PanelName =
  | 'time'
  | 'settings'
  | 'data'
  | 'record'
  | 'share'
  | 'place'
  | 'align'
  | 'panorama'
  | 'markers'
  | 'marker'
  | 'columns'
  | 'encoding'
  | 'route'
  | 'building'
  | 'town'
  | 'takers';

export const DEFAULT_SHADE = { color: '#101c4a', opacity: 0.55 };
/** The zoom at which a place without an extent is shown. */
export const PLACE_ZOOM = 13;
/** The basemap id that means none: the layer then draws its own relief. */
export const RELIEF = 'relief';

/** Milliseconds since 1970. Set it with `setTime`, which keeps it in range. */
export const time = signal(Date.now());
/** Null follows the place on the map. */
export const chosenZone = signal<string | null>(null);
export const mode = signal<Mode>('shade');
export const body = signal<Body>('sun');
/** Whose shadows are on the map: the measures are always the sun's. */
export const shownBody = computed(() => (mode.value === 'shade' ? body.value : 'sun'));
export const lightName = computed(() => (shownBody.value === 'sun' ? 'sun' : 'moonlight'));
export const period = signal<Period>('day');
/** The length of the period called `range`, which starts on the chosen day. */
export const rangeDays = signal(30);
/** The clock times of each day that hours and energy count, such as `09:00-17:00`. Null is the whole day. */
export const between = signal<string | null>(null);
/** The metres above the surface for which a measure is mapped. */
export const above = signal(0);
/** Minutes after midnight, by or after which a map of first or last light shows who has sun. Null shows all times. */
export const sunnyAt = signal<number | null>(null);

/** Where the map last came to rest. */
export const view = signal<View>({ lng: 7.7, lat: 45.99, zoom: 11.3, bearing: 0, pitch: 0 });
/**
 * It has a name if it was found by one, and faces an azimuth if it is an upright surface such as a window. With `onTop`
 * it lies on a balcony or a canopy, and not beneath it.
 */
export const pin = signal<(Position & { name?: string; facing?: number; onTop?: boolean }) | null>(null);
export const pinInView = signal(true);
/** Metres above the ground. It belongs to this pin: put another down with `setPin`. */
export const pinHeight = signal(0);
/** The solar panel at the pin, in degrees. It faces the equator until it is turned. */
export const USUAL_ARRAY = { tilt: 30, north: 180, south: 0 };
export const arrayTilt = signal(USUAL_ARRAY.tilt);
export const arrayAzimuths = { north: signal(USUAL_ARRAY.north), south: signal(USUAL_ARRAY.south) };
export const hemisphere = computed(() => ((pin.value?.lat ?? 0) < 0 ? 'south' : 'north'));

export function setPin(at: typeof pin.value, height = 0): void {
  batch(() => ([pin.value, pinHeight.value] = [at, height]));
}

pin.subscribe((now) => {
  if (now) return;
  pinHeight.value = 0;
  arrayTilt.value = USUAL_ARRAY.tilt;
  for (const side of ['north', 'south'] as const) arrayAzimuths[side].value = USUAL_ARRAY[side];
});

/** What the sun or the moon is to stand on. Choose it with `setTarget`. */
export const target = signal<Position | null>(null);
/** Metres above the ground, of a tower or of a summit that the data rounds off. */
export const targetHeight = signal(0);
/** Whether a target on the ground moves to the top nearby. */
export const targetSnaps = signal(true);

export function setTarget(at: Position | null, height = 0): void {
  batch(() => ([target.value, targetHeight.value] = [at && { lng: at.lng, lat: at.lat }, height]));
}

export const terrain3d = signal(false);
export const globe = signal(false);
/** Whether buildings and trees are left flat, as the basemap or the relief draws them. */
export const flatTown = signal(false);
/** Whether their walls are in view. */
export const wallsShown = signal(false);
/** Which side of a proposal the map and the answers are of. The difference lies over what comes after. */
export const showing = signal<'before' | 'after' | 'difference'>('after');

/** An id from the configuration, or an address. Null is the configuration's first. */
export const elevationId = signal<string | null>(null);
/** Whether every height below 0 m is land, and not only those in the known depressions. */
export const belowSeaLevel = signal(false);
export const basemapId = signal<string | null>(null);
/** Whether shade is one flat colour, without the light's form, the sky and the haze. */
export const plainShade = signal(false);
export const shadeColor = signal(DEFAULT_SHADE.color);
export const shadeOpacity = signal(DEFAULT_SHADE.opacity);

/** The elevation source that is open. */
export const sourceTerrain = signal<Terrain | null>(null);
/** The surface on the map: that source, with whatever the person has laid over it. */
export const terrain = signal<Terrain | null>(null);
/** The 3D ground: that surface, but without buildings where they are drawn by themselves or by the basemap. */
export const raisedTerrain = signal<Terrain | null>(null);
export const panel = signal<PanelName | null>(null);
/** What a gesture on the map draws, if it does not move the map. */
export const tool = signal<'box' | 'lasso' | 'building' | 'point' | 'target' | null>(null);
/** What the tool is for, unless that is a planned building. It gets the corners of an outline. */
export const toolUse = signal<{ hint: string; outline?: (corners: [number, number][]) => void } | null>(null);
tool.subscribe((now) => now ?? (toolUse.value = null));
/** While this is set the recorder drives the map. */
export const recording = signal(false);

/** The place whose sun and clock are shown: the pin while it is in view, or else the middle of the map. */
export const site = computed<Position>(() => (pinInView.value && pin.value) || view.value);
export const wrapped = (lng: number) => (Math.abs(lng) > 180 ? lng - 360 * Math.round(lng / 360) : lng);
export const zoneOf = ({ lng, lat }: Position) => chosenZone.value ?? zoneAt(lat, wrapped(lng));
export const zone = computed(() => zoneOf(site.value));
