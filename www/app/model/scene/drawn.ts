/** Drawn things as GeoJSON, and as the `drawn` field of a link. Both are public; see docs/reference/scenes.md. */

import type { Corner } from '../../kit/map/position';
import { LONGEST_NAME, MAX_HEIGHT, plannedOf, polygonOf, STEPS_PER_DEGREE, type More, type Planned } from './planned';

export const featureOf = (building: Planned): GeoJSON.Feature => ({
  type: 'Feature',
  properties: { kind: 'building', name: building.name.value, height: building.height.value, ...building.more.value },
  geometry: polygonOf(building),
});

function checked(
  name: unknown,
  height: unknown,
  corners: unknown[],
  given: Partial<Record<keyof More, unknown>>,
): Planned | undefined {
  const within = (value: unknown, limit: number) => typeof value === 'number' && Math.abs(value) <= limit;
  const isCorner = (at: unknown): at is Corner => Array.isArray(at) && within(at[0], 180) && within(at[1], 90);
  const isHeight = typeof height === 'number' && height >= 0 && height <= MAX_HEIGHT;
  if (typeof name !== 'string' || !isHeight || corners.length < 3 || !corners.every(isCorner)) return undefined;
  const more = {
    ...(within(given.roof_rise, MAX_HEIGHT) && Number(given.roof_rise) > 0 && { roof_rise: given.roof_rise }),
    ...(within(given.ridge, 360) && { ridge: given.ridge }),
    ...(within(given.min_height, MAX_HEIGHT) && Number(given.min_height) > 0 && { min_height: given.min_height }),
    ...(given.existing === true && { existing: true }),
  };
  return plannedOf(name.slice(0, LONGEST_NAME), height, corners, more as More);
}

/** Nothing for a feature that is no sound building. */
export function buildingIn({ properties, geometry }: GeoJSON.Feature): Planned | undefined {
  const outline = properties?.kind === 'building' && geometry?.type === 'Polygon' && geometry.coordinates?.[0];
  return Array.isArray(outline)
    ? checked(properties!.name, properties!.height, outline.slice(0, -1), properties!)
    : undefined;
}

/**
 * `building/HEIGHT:ROOF:RIDGE:EXISTING:MIN_HEIGHT/CORNERS/NAME` for each, with `~` between. Each corner is given
 * as the step from the corner before.
 */
export function writeDrawn(buildings: Planned[]): string {
  const write = ({ name, height, corners, more }: Planned) => {
    const steps = corners.flatMap(([lng, lat]) => [lat, lng]).map((degrees) => Math.round(degrees * STEPS_PER_DEGREE));
    const outline = steps.map((step, index) => step - (steps[index - 2] ?? 0)).join(':');
    const { roof_rise, ridge, existing, min_height } = more.value;
    const numbers = [height.value, roof_rise, ridge, existing && 1, min_height].join(':').replace(/:+$/, '');
    return `building/${numbers}/${outline}/${name.value.toWellFormed().replaceAll('%', '%25').replaceAll('~', '%7E')}`;
  };
  return buildings.map(write).join('~');
}

/** Throws unless all of the text is sound. */
export function readDrawn(text: string): Planned[] {
  return text.split('~').map((thing) => {
    const [, numbers = '', outline = '', name = ''] =
      /^building\/([^/]+)\/(-?\d+(?::-?\d+)*)\/(.*)$/s.exec(thing) ?? [];
    const [height, roof_rise, ridge, existing, min_height] = numbers
      .split(':')
      .map((text) => (text ? Number(text) : NaN));
    const steps = outline.split(':').map(Number);
    for (let index = 2; index < steps.length; index++) steps[index]! += steps[index - 2]!;
    const corner = (_: unknown, at: number) =>
      [steps[2 * at + 1], steps[2 * at]].map((step = NaN) => step / STEPS_PER_DEGREE);
    const building = checked(
      decodeURIComponent(name),
      height,
      Array.from({ length: Math.ceil(steps.length / 2) }, corner),
      { roof_rise, ridge, existing: existing === 1, min_height },
    );
    if (!building) throw new RangeError('It is no drawn thing.');
    return building;
  });
}
