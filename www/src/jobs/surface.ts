/** Terrains that live in a worker. */

import type {
  BuildingTiles,
  FoliageOptions,
  HeightUnit,
  Layered,
  PartTile,
  WebTerrain,
} from '../../wasm/shadecast_answers.js';
import { answers } from '../core/answers.js';
import { bytesOf, type SentFile } from '../core/files.js';
import type { JobContext, OnTerrain, TileAt } from './context.js';
import { plainGeoJson } from './reading.js';

/** A tile of a terrain that lives in this worker. */
export function tile({ terrain, tile }: OnTerrain & { tile: PartTile }, { stop }: JobContext) {
  return terrain.share().intoRemoteTile(tile, stop);
}

/** Opens raster files as one terrain. */
export async function elevation(
  input: { files: SentFile[]; crs?: string; zUnit?: HeightUnit; surface: boolean; canopy?: boolean },
  { readers, keep }: JobContext,
) {
  const given = new (await readers()).WebRasterFiles();
  for (const { name, data } of input.files) given.add(name, await bytesOf(data));
  const opened = given.open(input.crs, input.zUnit, input.surface);
  const rasters = input.canopy ? opened.stepped() : opened;
  const terrain = answers().WebTerrain.ofHeights(rasters.description(), (wanted) => rasters.tile(wanted));
  return { warnings: rasters.warnings(), description: terrain.describe(), terrain: keep(terrain) };
}

/** Keeps a layered terrain in this worker. The warnings about its file come before its own. */
function kept({ terrain, warnings, ...read }: Layered, { keep }: JobContext, ofFile: string[] = []) {
  return { ...read, warnings: [...ofFile, ...warnings], description: terrain.describe(), terrain: keep(terrain) };
}

/** Reads buildings from a file or from vector tiles, and stands them on `ground`. */
export async function buildings(
  input: { ground: WebTerrain; source: SentFile | BuildingTiles; defaultHeight?: number; heightField?: string },
  context: JobContext,
) {
  const { ground, source, defaultHeight, heightField } = input;
  if ('url' in source) return kept(await ground.withBuildingTiles(source, defaultHeight, context.stop), context);
  const { bytes, warnings } = await plainGeoJson(source, context);
  return kept(ground.withBuildings(source.name, bytes, defaultHeight, heightField), context, warnings);
}

/** Stands the trees of a GeoJSON file on `ground`. */
export async function trees(
  { ground, file, foliage }: { ground: WebTerrain; file: SentFile; foliage: FoliageOptions },
  context: JobContext,
) {
  const { bytes, warnings } = await plainGeoJson(file, context);
  return kept(ground.withTrees(file.name, bytes, foliage), context, warnings);
}

/** Stands a canopy of `heights` on `ground`. */
export function canopy(
  { ground, heights, foliage }: { ground: WebTerrain; heights: WebTerrain; foliage: FoliageOptions },
  context: JobContext,
) {
  return kept(ground.withCanopy(heights, foliage), context);
}

/** Makes the changes that some GeoJSON proposes, or those that it marks as `existing`. */
export async function proposal(
  { ground, geoJson, existing }: { ground: WebTerrain; geoJson: string; existing: boolean },
  context: JobContext,
) {
  return kept(await ground.withProposal(geoJson, existing, context.stop), context);
}

export function things({ terrain, at }: OnTerrain & { at: TileAt }, { stop }: JobContext) {
  return terrain.things(...at, stop);
}
