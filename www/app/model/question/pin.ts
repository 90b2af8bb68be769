/** The place that is asked about. */

import { batch, computed, signal } from '@preact/signals';
import type { Map as MapLibreMap, Point } from 'maplibre-gl';
import { clickTolerance } from '../../kit/map/pointer';
import type { Position } from '../../kit/map/position';
import { numberField, parseNumber, positionField, type LinkField } from '../../kit/state/link-fields';
import { OwnedState, whenGone } from '../../kit/state/owned';
import { middle } from '../view/view';

export interface Pin extends Position {
  /** The name by which the place was found. */
  name?: string;
  /** The azimuth that an upright surface, such as a window, faces. */
  facing?: number;
  /** The pin lies on a balcony or a canopy, and not beneath it. */
  onTop?: boolean;
}

const LONGEST_NAME = 200;
/** In pixels. */
const PIN_RADIUS = 8;

export const pin = signal<Pin | null>(null);
export const pinInView = signal(true);

/** State that follows the pin from place to place, and ends when the pin is removed. */
export const ofPin = new OwnedState();
whenGone(() => pin.value, ofPin.forget);

/** Metres above the ground. A height holds for one place only, so move the pin with `setPin`. */
export const pinHeight = ofPin.signal(0);
/** Whether a film leaves the pin out. */
export const pinLeftOut = signal(false);
/** An eye that the panorama takes in place of the pin's, with its metres above the sea. */
export const viewpoint = signal<(Position & { altitude: number; name: string }) | null>(null);
/** What is asked of the pin. */
export const placeView = ofPin.signal<'day' | 'year' | 'energy' | 'export'>('day');

export function setPin(at: Pin | null, height = 0): void {
  batch(() => {
    pin.value = at;
    pinHeight.value = height;
  });
}

export const isOnPin = (map: MapLibreMap, point: Point) =>
  !!pin.value && map.project(pin.value).dist(point) < PIN_RADIUS + clickTolerance();

/** The place whose sun and clock are shown: the pin while it is in view, or else the middle of the map. */
export const site = computed<Position>(() => (pinInView.value && pin.value) || middle.value);

/** A field that adds to the pin, and so must be read after it. */
const pinDetail = (parse: (text: string) => Partial<Pin>, format: (pin: Pin) => string | undefined): LinkField => ({
  read(text) {
    const at = pin.peek();
    if (at && text !== null) pin.value = { ...at, ...parse(text) };
  },
  write: () => (pin.value && format(pin.value)) ?? null,
});

export const PIN_FIELDS = {
  pin: positionField(pin),
  place: pinDetail(
    (text) => (text ? { name: text.slice(0, LONGEST_NAME) } : {}),
    ({ name }) => name,
  ),
  facing: pinDetail(
    (text) => ({ facing: parseNumber(text, 0, 360) }),
    ({ facing }) => facing?.toString(),
  ),
  top: pinDetail(
    (text) => (text === '1' ? { onTop: true } : {}),
    ({ onTop }) => (onTop ? '1' : undefined),
  ),
  height: numberField(pinHeight, 0, 1000),
};
