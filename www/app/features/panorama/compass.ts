/** Turns the panorama with the phone, as if one looked through it. */

import { computed, effect, signal } from '@preact/signals';
import { turn } from '../../kit/map/position';
import { whenClosed } from '../../model/view/workspace';
import { moved } from './lens';
import { lens } from './view';

const RADIANS = Math.PI / 180;
/** The share of the way to a new reading that the picture goes at once. A compass trembles. */
const EASING = 0.3;
const PATIENCE_MS = 3000;

/** `absent` once it has been asked for, and has given nothing so far. */
export const compass = signal<'off' | 'on' | 'absent'>('off');
const hasAnswered = signal(false);
whenClosed('panorama', () => (compass.value = 'off'));

/** Where the back of the device points, from the angles of the W3C's DeviceOrientation specification. */
function lookOf({ alpha, beta, gamma, absolute }: DeviceOrientationEvent, heading?: number) {
  if (beta === null || gamma === null || (heading === undefined && (alpha === null || !absolute))) return undefined;
  const [z, x, y] = [(alpha ?? 0) * RADIANS, beta * RADIANS, gamma * RADIANS];
  const east = -Math.cos(z) * Math.sin(y) - Math.sin(z) * Math.sin(x) * Math.cos(y);
  const north = -Math.sin(z) * Math.sin(y) + Math.cos(z) * Math.sin(x) * Math.cos(y);
  return {
    azimuth: heading ?? Math.atan2(east, north) / RADIANS,
    altitude: Math.asin(-Math.cos(x) * Math.cos(y)) / RADIANS,
  };
}

export async function toggleCompass(): Promise<void> {
  if (compass.value === 'on') return void (compass.value = 'off');
  // Safari asks the person first.
  const asked = (DeviceOrientationEvent as { requestPermission?: () => Promise<string> }).requestPermission?.();
  compass.value = (await asked?.catch(() => 'denied')) === 'denied' ? 'absent' : 'on';
}

effect(() => {
  if (compass.value !== 'on' || hasAnswered.value) return;
  const timer = setTimeout(() => (compass.value = 'absent'), PATIENCE_MS);
  return () => clearTimeout(timer);
});

const isAsked = computed(() => compass.value !== 'off');
effect(() => {
  if (!isAsked.value) return void (hasAnswered.value = false);
  const listening = new AbortController();
  /** Magnetic north is not true north. What a finger has turned the picture by is kept as a correction. */
  let [correction, shown] = [0, lens.peek()?.azimuth];
  function follow(event: DeviceOrientationEvent & { webkitCompassHeading?: number }) {
    const [look, now] = [lookOf(event, event.webkitCompassHeading), lens.peek()];
    if (!look || !now) return;
    [hasAnswered.value, compass.value] = [true, 'on'];
    correction += turn(shown ?? now.azimuth, now.azimuth);
    const by = { x: -turn(now.azimuth, look.azimuth + correction), y: look.altitude - now.altitude };
    lens.value = moved(now, { x: by.x * EASING * now.scale, y: by.y * EASING * now.scale });
    shown = lens.peek()!.azimuth;
  }
  for (const type of ['deviceorientationabsolute', 'deviceorientation'] as const)
    addEventListener(type, follow, listening);
  return () => listening.abort();
});
