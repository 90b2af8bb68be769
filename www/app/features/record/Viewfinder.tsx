import { useSignalEffect } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { useEffect } from 'preact/hooks';
import { useMap } from '../../kit/map/context';
import { covered, nearestCopy } from '../../kit/map/frame';
import { pin, pinInView } from '../../model/question/pin';
import { camera, dimensions } from './plan';

/** Screens on which the panel would hide much of the frame. */
const SMALL_SCREEN = '(width < 720px), (height < 520px)';
const MARGIN = 6;
/** The share of the frame, around its middle, in which a pin is well inside it. */
const INSIDE = 0.8;

/** The size of the largest part of the window that has the picture's shape. */
function frameSize(): { width: number; height: number } {
  const { width, height } = dimensions.value;
  const scale = Math.min(innerWidth / width, innerHeight / height);
  return { width: width * scale, height: height * scale };
}

/** Dims the part of the map that the picture will leave out. */
export function Viewfinder() {
  const { map } = useMap();
  const { width, height } = dimensions.value;
  useSignalEffect(() => holdPin(map, frameSize(), camera.value === 'orbit'));
  useEffect(keepClear, [width, height]);
  return <div class="viewfinder" style={{ '--aspect': width / height }} />;
}

/** Moves the map to a pin that is in view, but that the frame would leave out, or that is to be circled. */
function holdPin(map: MapLibreMap, { width, height }: { width: number; height: number }, isOrbit: boolean): void {
  const position = pinInView.peek() && pin.peek();
  if (!position) return;
  const center = nearestCopy(map, position);
  const { x, y } = map.project(center).sub(map.project(map.getCenter()));
  const isOut = Math.max(Math.abs(x) / width, Math.abs(y) / height) > INSIDE / 2;
  // A pan that is under way, to lift the pin clear of a panel, would end elsewhere.
  if (isOrbit || isOut || map.isMoving()) map.jumpTo({ center });
}

/**
 * On a small screen, shifts and shrinks the map with its frame into the room that the interface leaves. Only its look
 * changes: the picture is what it would have been. Returns how to undo that.
 */
function keepClear(): () => void {
  const { style } = document.documentElement;
  const reset = () => style.removeProperty('--framing');
  let active = true;
  async function fit() {
    const { top, bottom, left } = await covered();
    if (!active) return;
    if (!matchMedia(SMALL_SCREEN).matches) return void reset();
    const { width, height } = frameSize();
    const room = { width: innerWidth - left, height: Math.max(innerHeight - top - bottom - 2 * MARGIN, 48) };
    const scale = Math.min(room.width / width, room.height / height, 1);
    style.setProperty('--framing', `translate(${left / 2}px, ${(top - bottom) / 2}px) scale(${scale})`);
  }
  const observer = new ResizeObserver(() => void fit());
  for (const element of document.querySelectorAll('.panel, .layout')) observer.observe(element);
  return () => ((active = false), observer.disconnect(), reset());
}
