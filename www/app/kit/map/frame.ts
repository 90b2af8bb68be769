/** Moving the map so that something shows in the part of it that the interface leaves free. */

import { LngLat, LngLatBounds, type Map as MapLibreMap } from 'maplibre-gl';
import type { TerrainInfo } from 'shadecast';
import { controlsTurn } from './opening';
import type { Position } from './position';

export const EDGE_OF_MAP = 85.05;
/**
 * The zooms between which the globe unrolls into the flat map. MapLibre's usual zooms are 11 and 12, where a GPU with
 * coarse trigonometry draws its basemap up to 22 pixels from where it belongs. That error halves with each zoom out.
 */
export const GLOBE_ZOOMS = { round: 5, flat: 7 };
const MARGIN = 32;
/** How far a position may move on its way to a pixel and back: a fixed part, and a share of its way from the middle. */
const SAME_PLACE = { metres: 10_000, share: 0.05 };

/** The fetching of a panel's code, while that lasts. */
let panelOnItsWay: Promise<unknown> | undefined;

/** Makes framing wait for a panel whose code is still being fetched. `arrival` must not reject. */
export function expectPanel(arrival: Promise<unknown>): void {
  const settled: Promise<void> = arrival.then(() => {
    if (panelOnItsWay === settled) panelOnItsWay = undefined;
  });
  panelOnItsWay = settled;
}

const nextPaint = () => new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve)));

/** How far the interface reaches in from each side, once a panel that was just asked for is there. */
export async function covered() {
  await controlsTurn;
  await nextPaint();
  if (panelOnItsWay) await panelOnItsWay.then(nextPaint);
  return coveredNow();
}

function coveredNow() {
  const box = (selector: string) => document.querySelector(selector)?.getBoundingClientRect();
  const dock = box('.dock')!;
  const panel = box('.panel');
  const sheet = panel && panel.width > innerWidth * 0.7;
  return {
    top: box('.search')!.bottom,
    right: 0,
    bottom: innerHeight - (sheet ? panel : dock).top,
    left: panel && !sheet ? panel.right : 0,
  };
}

/** The ground in the middle of what a panel leaves of the map. The recorder shows its whole frame. */
export function seenMiddle(map: MapLibreMap): LngLat {
  if (!document.querySelector('.panel') || document.querySelector('.viewfinder')) return map.getCenter();
  const { top, bottom, left } = coveredNow();
  return map.unproject([(left + innerWidth) / 2, (top + innerHeight - bottom) / 2]);
}

/** The ground in the part of the map that is seen. Of a tilted map, the far third is left out. */
export async function seenBounds(map: MapLibreMap): Promise<LngLatBounds> {
  const { top, bottom, left } = await covered();
  // A sheet on a phone is closed to look at the map, so the ground beneath it counts.
  const [far, near] = [map.getPitch() > 30 ? innerHeight / 3 : top, Math.max(innerHeight - bottom, 0.8 * innerHeight)];
  const corners = [left, innerWidth].flatMap((x) => [far, near].map((y) => map.unproject([x, y])));
  return corners.reduce((bounds, corner) => bounds.extend(corner), new LngLatBounds());
}

function rangeOf(values: ArrayLike<number>, limit: number): [number, number] {
  let [least, most] = [limit, -limit];
  for (let index = 0; index < values.length; index++) {
    least = Math.min(least, values[index]!);
    most = Math.max(most, values[index]!);
  }
  return [Math.max(least, -limit), Math.min(most, limit)];
}

/** Fits the view to some points. */
export function frame(map: MapLibreMap, { lng, lat }: Record<'lng' | 'lat', ArrayLike<number>>, maxZoom = 15): void {
  const [[west, east], [south, north]] = [rangeOf(lng, Infinity), rangeOf(lat, EDGE_OF_MAP)];
  void covered().then((sides) => {
    const margin = Math.min(MARGIN, (innerHeight - sides.top - sides.bottom) / 4);
    const padding = {
      top: sides.top + margin,
      right: margin,
      bottom: sides.bottom + margin,
      left: sides.left + margin,
    };
    // The map learns of a new window size some frames after the interface does.
    map.resize().fitBounds(new LngLatBounds([west, south, east, north]), {
      padding,
      maxZoom,
      animate: false,
      bearing: map.getBearing(),
    });
  });
}

/** The copy of a position, among those of the world side by side, that is nearest to the middle of the map. */
export function nearestCopy(map: MapLibreMap, { lng, lat }: Position): LngLat {
  return new LngLat(lng + 360 * Math.round((map.getCenter().lng - lng) / 360), lat);
}

/** Whether a position is on the screen, and not behind the camera or the globe. */
export function isInView(map: MapLibreMap, position: Position): boolean {
  const at = nearestCopy(map, position);
  const point = map.project(at);
  const { clientWidth, clientHeight } = map.getContainer();
  if (!(point.x >= 0 && point.x <= clientWidth && point.y >= 0 && point.y <= clientHeight)) return false;
  // On raised ground a mountain in front would count as hiding it.
  if (map.getTerrain() && map.getZoom() >= GLOBE_ZOOMS.flat) return map.getBounds().contains(at);
  // A pixel can stand for two places, of which the nearer one shows.
  return map.unproject(point).distanceTo(at) <= SAME_PLACE.metres + SAME_PLACE.share * map.getCenter().distanceTo(at);
}

/** Puts a position in the middle of the part of the map that is seen. */
export function centre(map: MapLibreMap, center: Position): void {
  void covered().then(({ top, bottom, left }) =>
    map.easeTo({ center, offset: [left / 2, (top - bottom) / 2], duration: 0 }),
  );
}

/** Pans just when a position would lie under the interface. */
export function reveal(map: MapLibreMap, position: Position): void {
  void covered().then(({ top, bottom, left }) => {
    const center = nearestCopy(map, position);
    const { x, y } = map.project(center);
    const across = left > 0 && x < left + MARGIN && x > 0 ? x - (left + innerWidth) / 2 : 0;
    const down = y > innerHeight - bottom - MARGIN / 2 && y < innerHeight ? y - (top + innerHeight - bottom) / 2 : 0;
    // On a tilted map a pan by so many pixels would move the position by more, or by less.
    const offset: [number, number] = [x - across - innerWidth / 2, y - down - innerHeight / 2];
    if (across || down) map.easeTo({ center, offset });
  });
}

/** Moves the map to what a file covers. */
export function showBounds(map: MapLibreMap, { bounds }: Pick<TerrainInfo, 'bounds'>, maxZoom = 17): void {
  if (bounds) frame(map, { lng: [bounds[0], bounds[2]], lat: [bounds[1], bounds[3]] }, maxZoom);
}
