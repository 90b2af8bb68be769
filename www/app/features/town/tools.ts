/** What a click on the map, or an outline on it, adds to the town. */

import { LngLat } from 'maplibre-gl';
import { findThing, type Face } from 'shadecast/town';
import type { Corner, Position } from '../../kit/map/position';
import { whenGone } from '../../kit/state/owned';
import { notify, withdraw } from '../../kit/work/notices';
import type { ModelFile } from '../../model/scene/models';
import { showProposal } from '../../model/scene/proposal';
import { surface } from '../../model/scene/surface';
import { addThing, pointOf, things, type Thing } from '../../model/scene/things';
import { finishTool, tool } from '../../model/view/workspace';
import { faceAt } from './shown';

function onPoint(hint: string, take: (at: Position, face?: Face) => void): void {
  tool.value = { gesture: 'click', hint, exit: 'Done', take: (at, point) => take(at, faceAt(point)) };
}

function onOutline(hint: string, take: (outline: GeoJSON.Polygon) => void): void {
  const close = (corners: Corner[]) => take({ type: 'Polygon', coordinates: [[...corners, corners[0]!]] });
  tool.value = { gesture: 'outline', hint, take: close };
}

const finish = () => finishTool('town');

// The advice on a click that missed ends with the tool.
whenGone(
  () => tool.value,
  () => withdraw('change'),
);

/** Each tree is like the one planted before it. */
export function plantTrees(): void {
  onPoint('Click where each tree stands.', (at) => {
    const last = things.value.findLast(({ properties }) => properties.kind === 'tree')?.properties;
    addThing('tree', pointOf(at), {
      height: last?.height ?? 12,
      diameter: last?.diameter ?? 8,
      existing: last?.existing,
    });
    showProposal();
  });
}

export function moveTree(tree: Thing): void {
  onPoint('Click where the tree is to stand.', (at) => {
    things.value = things.value.map((thing) => (thing === tree ? { ...tree, geometry: pointOf(at) } : thing));
    finish();
  });
}

/** The tree that the person has planted whose crown is over a place. */
function plantedAt(at: Position): Thing | undefined {
  return things.value.findLast(({ geometry, properties: { kind, diameter = 2 } }) => {
    if (kind !== 'tree' || geometry.type !== 'Point') return false;
    return LngLat.convert(geometry.coordinates as Corner).distanceTo(LngLat.convert(at)) <= Number(diameter) / 2;
  });
}

/** Leads to the card of a thing, on which it is changed. */
function showCard({ properties: { name } }: Thing): void {
  finish();
  setTimeout(() => document.querySelector<HTMLElement>(`.layer[aria-label="${CSS.escape(name)}"] input`)?.focus());
}

export function changeOne(): void {
  async function take(at: Position) {
    const planted = plantedAt(at);
    if (planted) return showCard(planted);
    const inHand = tool.value;
    const before = surface.value.value?.scene.before;
    const found = before && (await findThing(before, at));
    // The tool was put down meanwhile, or an earlier click has been answered.
    if (tool.value !== inHand) return;
    if (!found)
      return notify('change', 'No building or tree stands there. For lidar, clear an area instead.', { calm: true });
    addThing('remove', pointOf(found), {
      what: found.isTree ? 'tree' : 'building',
      name: found.name || `${found.isTree ? 'Tree' : 'Building'}, ${Math.round(found.height)} m`,
    });
    showProposal();
    finish();
  }
  const failed = (cause: unknown) => notify('change', 'The buildings there did not load.', { cause });
  onPoint(
    'Click the building or tree to remove, lower or move.',
    (at, face) => void take(face?.thing ?? at).catch(failed),
  );
}

export const clearArea = () =>
  onOutline(
    'Click the corners of the area to clear.',
    (outline) => (addThing('remove', outline), showProposal(), finish()),
  );

export const drawGarden = () =>
  onOutline('Click the garden’s corners, one after another.', (outline) => (addThing('garden', outline), finish()));

export function placeModel(model: ModelFile): void {
  onPoint('Click where the model’s middle stands.', ({ lng, lat }) => {
    [model.lng.value, model.lat.value] = [lng, lat];
    finish();
  });
}
