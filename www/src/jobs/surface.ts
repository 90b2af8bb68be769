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
import type { SentFiles } from './vector-file.js';

type Choice = { layer?: string; crs?: string };

/** A tile of a terrain that lives in this worker. */
export function tile({ terrain, tile }: OnTerrain & { tile: PartTile }, { stop }: JobContext) {
  return terrain.share().intoRemoteTile(tile, stop);
}

interface ElevationInput {
  /** Files, and the URLs of files. */
  files: (SentFile | string)[];
  crs?: string;
  zUnit?: HeightUnit;
  surface: boolean;
  canopy?: boolean;
}

async function rastersOf({ files, crs, zUnit, surface, canopy = false }: ElevationInput, context: JobContext) {
  const { WebRasterFiles, WebRasters } = await context.readers();
  const worldCanopy = canopy && typeof files[0] === 'string' && WebRasters.worldCanopy(files[0]);
  if (worldCanopy) return worldCanopy;
  const given = new WebRasterFiles();
  for (const file of files) {
    if (typeof file === 'string') await given.fetch(file);
    else given.add(file.name, await bytesOf(file.data));
  }
  return given.open(crs, zUnit, surface, canopy, context.onProgress);
}

/** Opens rasters, or the files of a point cloud, as one terrain. A cloud has `bare` ground beneath it. */
export async function elevation(input: ElevationInput, context: JobContext) {
  const rasters = await rastersOf(input, context);
  const terrain = answers().WebTerrain.ofHeights(rasters.description(), (wanted) => rasters.tile(wanted));
  const bare = terrain.bare();
  return {
    info: rasters.info(),
    warnings: rasters.warnings(),
    description: terrain.describe(),
    ofBare: terrain.isBare ? undefined : bare.describe(),
    terrain: context.keep(terrain),
    bare: context.keep(bare),
  };
}

/** Keeps a layered terrain in this worker. The warnings about its file come before its own. */
function kept({ terrain, warnings, ...read }: Layered, { keep }: JobContext, ofFile: string[] = []) {
  return { ...read, warnings: [...ofFile, ...warnings], description: terrain.describe(), terrain: keep(terrain) };
}

/** Reads buildings from a file or from vector tiles, and stands them on `ground`. */
export async function buildings(
  input: Choice & {
    ground: WebTerrain;
    source: SentFiles | BuildingTiles;
    defaultHeight?: number;
    heightField?: string;
  },
  context: JobContext,
) {
  const { ground, source, defaultHeight, heightField, layer, crs } = input;
  if ('url' in source) return kept(await ground.withBuildingTiles(source, defaultHeight, context.stop), context);
  const { bytes, warnings } = await plainGeoJson(source, { purpose: 'buildings', layer, crs }, context);
  return kept(ground.withBuildings(source[0].name, bytes, defaultHeight, heightField), context, warnings);
}

/** Stands the trees of a file on `ground`. */
export async function trees(
  { ground, files, foliage, layer, crs }: Choice & { ground: WebTerrain; files: SentFiles; foliage: FoliageOptions },
  context: JobContext,
) {
  const { bytes, warnings } = await plainGeoJson(files, { purpose: 'trees', layer, crs }, context);
  return kept(ground.withTrees(files[0].name, bytes, foliage), context, warnings);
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
