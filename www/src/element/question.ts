/** From the element's attributes to its answer. */

import zoneAt from '@photostructure/tz-lookup';
import { ask } from '../scene/ask.js';
import { buildScene, openScene, type Scene } from '../scene/scene.js';
import type { SceneLayer } from '../scene/spec.js';

// prettier-ignore
export const ATTRIBUTES = [
  'lat', 'lng', 'facing', 'floor', 'height', 'label', 'date', 'timezone', 'elevation', 'buildings', 'scene',
] as const;
export type Attributes = Partial<Record<(typeof ATTRIBUTES)[number], string>>;

/** OpenStreetMap's buildings, as the app's own basemap has them. */
const USUAL_BUILDINGS = 'https://tiles.openfreemap.org/planet';

/** In metres: a storey, and the middle of a window above its floor. */
const STOREY = 3;
const WINDOW = 1.6;

const POINTS = 'n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw'.split(' ');

function numberIn(given: Attributes, name: keyof Attributes, least: number, most: number): number {
  const number = Number(given[name]?.trim().replace(',', '.') || NaN);
  if (number >= least && number <= most) return number;
  throw new RangeError(`the attribute ${name} must be a number from ${least} to ${most}.`);
}

function facingIn(given: Attributes): number | undefined {
  const letters = given.facing?.toLowerCase().replaceAll(/orth|ast|outh|est|[- ]/g, '');
  if (letters === undefined) return undefined;
  return POINTS.includes(letters) ? 22.5 * POINTS.indexOf(letters) : numberIn(given, 'facing', 0, 360);
}

async function fileAt(address: string): Promise<File> {
  const response = await fetch(address);
  const name = new URL(address, location.href).pathname.split('/').at(-1) ?? '';
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${name}.`);
  return new File([await response.blob()], name);
}

async function open({ elevation, scene, buildings = scene ? 'none' : USUAL_BUILDINGS }: Attributes): Promise<Scene> {
  const layers: SceneLayer[] = [];
  if (/\.geojson($|\?)/i.test(buildings)) layers.push({ kind: 'buildings', source: [await fileAt(buildings)] });
  else if (buildings !== 'none') layers.push({ kind: 'building-tiles', source: buildings });
  return scene ? openScene(await fileAt(scene), { elevation, layers }) : buildScene({ elevation, layers });
}

/** Elements with the same data share it. */
const scenes = new Map<string, Promise<Scene>>();

function sceneOf(given: Attributes): Promise<Scene> {
  const key = JSON.stringify([given.elevation, given.scene, given.buildings]);
  const scene = scenes.get(key) ?? open(given);
  scenes.set(key, scene);
  scene.catch(() => scenes.delete(key));
  return scene;
}

/** The year's answer, and the index in it of the day that is shown. */
export async function sunOf(given: Attributes, signal: AbortSignal) {
  const at = { lon: numberIn(given, 'lng', -180, 180), lat: numberIn(given, 'lat', -85, 85) };
  const [timeZone, facing] = [given.timezone ?? zoneAt(at.lat, at.lon), facingIn(given)];
  const floor = given.floor ? numberIn(given, 'floor', 0, 300) : facing === undefined ? undefined : 0;
  const height = given.height ? numberIn(given, 'height', 0, 1000) : floor === undefined ? 0 : WINDOW + STOREY * floor;
  const heightFrom = floor !== undefined && facing === undefined ? 'ground' : 'auto';
  // Swedish writes dates as ISO 8601 does.
  const date = given.date?.trim() ?? new Date().toLocaleDateString('sv', { timeZone });
  if (!/^\d{4}-\d\d-\d\d$/.test(date)) throw new RangeError('the attribute date must be such as 2026-12-21.');
  const period = { from: `${date.slice(0, 4)}-01-01`, to: `${date.slice(0, 4)}-12-31` };
  const query = { ask: 'place', at, period, eye: { height, heightFrom, facing } } as const;
  const answer = await ask(await sceneOf(given), query, { timeZone, signal });
  const day = answer.days.findIndex((each) => each.date === date);
  if (day < 0) throw new RangeError(`there is no day ${date}.`);
  return { answer, day };
}

export type Year = Awaited<ReturnType<typeof sunOf>>['answer'];
