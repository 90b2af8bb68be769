import type { CustomLayerInterface, CustomRenderMethodInput, Map as MapLibreMap } from 'maplibre-gl';
import type { WebLiveView } from '../../wasm/shadecast.js';
import { parseColor } from '../layers/color.js';
import type { LngLat } from '../core/lng-lat.js';
import type { Companion } from '../layers/shade.js';
import { Mount } from '../maplibre/mount.js';
import type { ShadeLayer } from '../maplibre/shade-layer.js';
import { BLOCK_ZOOM, BLOCKS_ACROSS, thingAt, type Block } from './block.js';
import { Blocks } from './blocks.js';
import { pickFace, type Face, type Sight } from './pick.js';
import type { BlockThing } from '../mesh/shell.js';
import { mercatorOf, metresAt, type Corner } from '../mesh/space.js';

/** Any CSS colours. */
export interface BuildingColors {
  wall: string;
  roof: string;
  pitchedRoof: string;
  crown: string;
  trunk: string;
}

/** The building or tree at a position, in a colour of its own. */
export interface Mark extends LngLat {
  color: string;
}

/** A dot on a wall or a roof, at so many metres above sea level. */
export interface Spot extends Mark {
  elevation: number;
}

export interface BuildingLayerOptions {
  /** The layer's id in the map's style: `'shadecast-buildings'` if absent. */
  id?: string;
  colors?: Partial<BuildingColors>;
}

/** In the order of the paints that `shell.ts` gives out, from 1 on. */
const COLORS: BuildingColors = {
  wall: '#f7f1e6',
  roof: '#ead9c6',
  pitchedRoof: '#dc9c7c',
  crown: '#7fae62',
  trunk: '#8a6f55',
};
const MARK_COLORS = 9;

/** The map's zoom from which a house fills a few pixels. */
const FIRST_ZOOM = 13.5;
const MOST_BLOCKS = 96;
/** On a flat map things grow to their height as it tilts by these degrees. From straight above they hide no street. */
const RISE_PITCH = 10;

/** The buildings and trees of a shade layer's terrain in 3D, in its light or its hours. */
export class BuildingLayer implements CustomLayerInterface {
  readonly id: string;
  readonly type = 'custom';
  readonly renderingMode = '3d';

  #mount?: Mount;
  #beforeId?: string;
  #colors = COLORS;
  #marks: Mark[] = [];
  #spot: Spot | null = null;
  readonly #blocks = new Blocks(
    () => this.shade.repaint(),
    (error) => this.shade.report(error),
  );
  /** What the context holds. */
  #uploaded = { blocks: new Map<number, Block>(), marks: new Map<BlockThing, number>(), style: '' };
  #marksMoved = false;
  #matrix?: ArrayLike<number>;
  readonly #companion: Companion;

  constructor(
    private readonly shade: ShadeLayer,
    { id = 'shadecast-buildings', colors = {} }: BuildingLayerOptions = {},
  ) {
    this.id = id;
    this.setColors(colors);
    const blocks = this.#blocks;
    this.#companion = {
      before: (live) => this.#upload(live),
      prepare() {},
      detach: () => this.#forget(),
      get loading() {
        return blocks.loading;
      },
    };
  }

  /** Puts the layer under `beforeId`, or else under the labels and markers above the shade, through any new style. */
  addTo(map: MapLibreMap, beforeId?: string): this {
    this.remove();
    this.#beforeId = beforeId;
    this.#mountOn(map).place();
    return this;
  }

  /** Takes the layer off its map and frees its memory. It can be added again. */
  remove(): this {
    this.#mount?.unmount();
    return this;
  }

  /** Colours that are absent are the usual ones. */
  setColors(colors: Partial<BuildingColors>): this {
    Object.values(colors).forEach(parseColor);
    this.#colors = { ...COLORS, ...colors };
    this.shade.repaint();
    return this;
  }

  /** Picks some buildings and trees out, in nine colours at most. Of two marks on one thing, the later counts. */
  setMarks(marks: Mark[]): this {
    const colors = new Set(marks.map(({ color }) => color));
    colors.forEach(parseColor);
    if (colors.size > MARK_COLORS) throw new RangeError(`Marks may have ${MARK_COLORS} colours, not ${colors.size}.`);
    [this.#marks, this.#marksMoved] = [[...marks], true];
    this.shade.repaint();
    return this;
  }

  /** Paints a dot on whichever face lies at a place, such as one that `pick` gave. */
  setSpot(spot: Spot | null): this {
    if (spot) parseColor(spot.color);
    this.#spot = spot && { ...spot };
    this.shade.repaint();
    return this;
  }

  /** The wall, roof or tree that was last drawn at a point of the map, in CSS pixels. */
  pick(x: number, y: number): Face | undefined {
    const [map, matrix] = [this.#mount?.map, this.#matrix];
    if (!map || !matrix) return undefined;
    const { clientWidth, clientHeight } = map.getCanvas();
    const [across, up] = [(2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight];
    const [exaggeration, clip] = [exaggerationOf(map), clipOf(map, matrix)];
    const sight: Sight = (corner) => {
      const [x, y, depth] = clip(corner, corner[3] * exaggeration);
      return [x - across * depth, y - up * depth, depth];
    };
    const picked = pickFace(this.#uploaded.blocks.values(), sight, !exaggeration);
    if (!picked || !exaggeration) return picked?.face;
    const ground = map.unproject([x, y]);
    const level = (map.queryTerrainElevation(ground) ?? 0) / exaggeration;
    const depth = sight([...mercatorOf(ground), level, level])[2];
    return depth > 0 && depth < 0.99 * picked.depth ? undefined : picked.face;
  }

  /** Where a place so many metres above the ground was last drawn, in CSS pixels; nothing if behind the camera. */
  project(at: LngLat, height: number): { x: number; y: number } | undefined {
    const [map, matrix] = [this.#mount?.map, this.#matrix];
    if (!map || !matrix) return undefined;
    const [across, up, depth] = clipOf(map, matrix)([...mercatorOf(at), height, 0], map.queryTerrainElevation(at) ?? 0);
    const { clientWidth, clientHeight } = map.getCanvas();
    return depth > 0
      ? { x: ((1 + across / depth) * clientWidth) / 2, y: ((1 - up / depth) * clientHeight) / 2 }
      : undefined;
  }

  /** For MapLibre. */
  onAdd(map: MapLibreMap): void {
    if (this.#mount?.map !== map) this.remove().#mountOn(map);
  }

  /** For MapLibre. */
  onRemove(): void {
    this.#mount?.removed();
  }

  /** For MapLibre. */
  render(_gl: unknown, { defaultProjectionData: projection }: CustomRenderMethodInput): void {
    this.#matrix = projection.projectionTransition > 0 ? undefined : Float64Array.from(projection.mainMatrix);
    this.shade.guard((live) => live.paintTown());
  }

  /** Brings the context's blocks and colours up to date, before the frame is shaded. */
  #upload(live: WebLiveView): void {
    const map = this.#mount!.map;
    this.#blocks.want(this.shade.terrain, keysInView(map));
    const [shown, before] = [this.#blocks.shown, this.#uploaded];
    if (shown.size === 0) return void (before.style && (live.removeTown(), this.#forget()));

    const colors = [...new Set(this.#marks.map(({ color }) => color))];
    const moved = this.#marksMoved || [...shown].some(([key, block]) => before.blocks.get(key) !== block);
    const marks = moved ? this.#paintsOf([...shown.values()], colors) : before.marks;
    for (const key of before.blocks.keys()) if (!shown.has(key)) live.removeBlock(key);
    for (const [key, block] of moved ? shown : []) {
      const isSame =
        before.blocks.get(key) === block && block.things.every((it) => marks.get(it) === before.marks.get(it));
      if (!isSame) live.putBlock(key, ...block.origin, block.painted(marks), block.indices);
    }
    const [spot, rise] = [this.#spot, riseOf(map)];
    const ofMarks = Array.from({ length: MARK_COLORS }, (_, index) => colors[index] ?? '#000');
    const paints = ['#000', ...Object.values<string>({ ...this.#colors }), ...ofMarks, spot?.color ?? '#000'];
    const style = `${paints.join()} ${rise}`;
    const bytes = () => Uint8Array.from(paints.flatMap(parseColor), (channel) => Math.round(255 * channel));
    if (style !== before.style) live.styleTown(bytes(), rise);
    live.spotTown(Float64Array.from(spot ? [...mercatorOf(spot), spot.elevation] : []));
    [this.#uploaded, this.#marksMoved] = [{ blocks: shown, marks, style }, false];
  }

  #paintsOf(blocks: Block[], colors: string[]): Map<BlockThing, number> {
    const first = 1 + Object.keys(COLORS).length;
    const paints = this.#marks.flatMap((mark) => {
      const found = thingAt(blocks, mercatorOf(mark));
      return found ? [[found.thing, first + colors.indexOf(mark.color)] as const] : [];
    });
    return new Map(paints);
  }

  #forget(): void {
    this.#uploaded = { blocks: new Map(), marks: new Map(), style: '' };
  }

  #mountOn(map: MapLibreMap): Mount {
    const { shade } = this;
    const subscription = map.on('moveend', () => this.#blocks.forgive());
    this.#mount = new Mount(map, this, {
      below: () => {
        if (this.#beforeId && map.getLayer(this.#beforeId)) return this.#beforeId;
        const above = map.getLayersOrder().slice(map.getLayersOrder().indexOf(shade.id) + 1);
        return above.find((id) => id !== this.id && ['symbol', 'custom'].includes(map.getLayer(id)?.type ?? ''));
      },
      left: () => {
        subscription.unsubscribe();
        this.#mount = undefined;
        shade.companions.delete(this.#companion);
        shade.guard((live) => live.removeTown());
        this.#forget();
        this.#blocks.want(undefined, []);
      },
    });
    shade.companions.add(this.#companion);
    return this.#mount;
  }
}

/** From a corner, and the metres at which its ground is drawn, to x, y and w of clip space. */
function clipOf(map: MapLibreMap, matrix: ArrayLike<number>) {
  const [middle, rise] = [map.getCenter(), riseOf(map)];
  const metres = metresAt(mercatorOf(middle)[1]);
  return ([east, south, height, foot]: Corner, ground: number) => {
    const copy = Math.round(middle.lng / 360 + 0.5 - east);
    const z = (ground + rise * (height - foot)) / metres;
    const clip = (row: number) =>
      matrix[row]! * (east + copy) + matrix[row + 4]! * south + matrix[row + 8]! * z + matrix[row + 12]!;
    return [clip(0), clip(1), clip(3)] as const;
  };
}

function exaggerationOf(map: MapLibreMap): number {
  const terrain = map.getTerrain();
  return terrain ? (terrain.exaggeration ?? 1) : 0;
}

/** Level things still need some height, so that the higher hides the lower. */
const riseOf = (map: MapLibreMap) => (map.getTerrain() ? 1 : Math.min(Math.max(map.getPitch() / RISE_PITCH, 0.02), 1));

/** Nearest first. Ground that the map would draw from much coarser tiles is too far away to show a house. */
function keysInView(map: MapLibreMap): number[] {
  if (map.getZoom() < FIRST_ZOOM) return [];
  const tiles = map.coveringTiles({ tileSize: 256, maxzoom: BLOCK_ZOOM, terrain: map.terrain } as never);
  const keys = tiles.flatMap(({ canonical: { z, x, y } }) => {
    const side = z < BLOCK_ZOOM - 1 ? 0 : 2 ** (BLOCK_ZOOM - z);
    const key = (index: number) => (y * side + Math.floor(index / side)) * BLOCKS_ACROSS + x * side + (index % side);
    return Array.from({ length: side * side }, (_, index) => key(index));
  });
  // A building reaches into view from the block of its middle, which may be a neighbour.
  const [x, y] = mercatorOf(map.getCenter()).map((part) => part * BLOCKS_ACROSS) as [number, number];
  const near = [-0.25, 0.25].flatMap((east) =>
    [-0.25, 0.25].map((south) => Math.floor(y + south) * BLOCKS_ACROSS + (Math.floor(x + east) & (BLOCKS_ACROSS - 1))),
  );
  return [...new Set([...near, ...keys])].slice(0, MOST_BLOCKS);
}
