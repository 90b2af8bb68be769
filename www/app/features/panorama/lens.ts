/** How the panorama lies on the screen: a degree is as wide as it is high, everywhere. */

import type { Panorama, Sighting, SunPosition } from 'shadecast';
import { turn } from '../../kit/map/position';

export interface Point {
  x: number;
  y: number;
}

/** What is in the middle of the screen, the pixels in a degree, and the screen's size. */
export interface Lens extends SunPosition {
  scale: number;
  width: number;
  height: number;
}

const MOST_PIXELS_A_DEGREE = 120;
const ALTITUDES = { lowest: -40, highest: 80 };

export const project = (lens: Lens, { azimuth, altitude }: SunPosition): Point => ({
  x: lens.width / 2 + turn(lens.azimuth, azimuth) * lens.scale,
  y: lens.height / 2 + (lens.altitude - altitude) * lens.scale,
});

export const unproject = (lens: Lens, { x, y }: Point): SunPosition => ({
  azimuth: lens.azimuth + (x - lens.width / 2) / lens.scale,
  altitude: lens.altitude - (y - lens.height / 2) / lens.scale,
});

/** The lens after the picture is dragged by some pixels, and magnified about a point or its middle. */
export function moved(
  lens: Lens,
  { x, y }: Point,
  factor = 1,
  about = { x: lens.width / 2, y: lens.height / 2 },
): Lens {
  const scale = Math.min(Math.max(lens.scale * factor, lens.width / 340), MOST_PIXELS_A_DEGREE);
  const held = unproject(lens, { x: about.x - x, y: about.y - y });
  const azimuth = held.azimuth - (about.x - lens.width / 2) / scale;
  const altitude = held.altitude + (about.y - lens.height / 2) / scale;
  return {
    ...lens,
    azimuth: ((azimuth % 360) + 360) % 360,
    altitude: Math.min(Math.max(altitude, ALTITUDES.lowest), ALTITUDES.highest),
    scale,
  };
}

/** The ridges toward an azimuth, from the nearest to the skyline. */
export function ridgesToward(panorama: Panorama, azimuth: number): Sighting[] {
  const column = Math.round((azimuth / 360) * panorama.columns);
  const bands = Array.from({ length: panorama.bands }, (_, band) => ({
    azimuth: ((((column / panorama.columns) * 360) % 360) + 360) % 360,
    altitude: panorama.altitude(column, band),
    distance: panorama.distance(column, band),
  }));
  // A slope that runs on into the next band has its top there.
  const isCrest = ({ distance }: Sighting, band: number) => (bands[band + 1]?.distance ?? distance) === distance;
  return bands
    .filter(isCrest)
    .filter(({ distance }, index, crests) => distance !== crests[index - 1]?.distance && distance > 0);
}
