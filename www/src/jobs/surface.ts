import type { WebTerrain } from '../../wasm/shadecast_answers.js';
import { answers } from '../headless/answers.js';
import { bytesOf, unreadable, type SentFile } from '../headless/files.js';
import type { BuildingTiles } from '../headless/surface.js';
import type { JobContext } from '../threads/job.js';
import type { PackedTile, PartAt, TileAt } from '../threads/terrains.js';

/** The bytes at either end of a GeoJSON file in which it may name a CRS. */
const PEEK = 1 << 14;

/** A tile of a terrain that lives in this worker. */
export function tile({ terrain, at }: { terrain: WebTerrain; at: PartAt }, { stop }: JobContext): Promise<PackedTile> {
  return terrain.packedTile(...at, stop);
}

/** Opens raster files as one terrain. */
export async function elevation(
  input: { files: SentFile[]; crs?: string; feet?: boolean; surface: boolean; canopy?: boolean },
  { readers, keep }: JobContext,
) {
  const given = new (await readers()).WebRasterFiles();
  for (const { name, data } of input.files) given.add(name, await bytesOf(data));
  const opened = given.open(input.crs, input.feet, input.surface);
  const rasters = input.canopy ? opened.stepped() : opened;
  const terrain = answers().WebTerrain.ofHeights(rasters.description(), (...at: TileAt) => rasters.tile(...at));
  return { warnings: rasters.warnings(), coverage: terrain.packedCoverage(), terrain: keep(terrain) };
}

/** GeoJSON as the main module reads it. The readers are fetched only for a file that may be in another form. */
async function plainGeoJson(file: SentFile, { readers }: JobContext): Promise<[Uint8Array, string[]]> {
  const bytes = await bytesOf(file.data);
  const ends = [bytes.subarray(0, PEEK), bytes.subarray(-PEEK)].map((part) => new TextDecoder().decode(part)).join();
  if (!ends.includes('"crs"') && !ends.includes('\0')) return [bytes, []];
  const { geoJsonInDegrees } = await readers();
  try {
    return geoJsonInDegrees(bytes);
  } catch (error) {
    throw unreadable(file, error);
  }
}

/** Reads buildings from a file or from vector tiles, and stands them on `ground`. */
export async function buildings(
  input: { ground: WebTerrain; source: SentFile | BuildingTiles; defaultHeight?: number; heightField?: string },
  context: JobContext,
) {
  const [{ WebBuildings }, { ground, source, defaultHeight }] = [answers(), input];
  const [bytes, doubts] = 'url' in source ? [new Uint8Array(), []] : await plainGeoJson(source, context);
  const read =
    'url' in source
      ? await WebBuildings.ofTiles(
          source.url,
          source.fromZoom ?? 14,
          source.maxzoom ?? 14,
          defaultHeight,
          source.replaceGuesses ?? true,
        )
      : WebBuildings.ofGeoJson(source.name, bytes, defaultHeight, input.heightField);
  const [{ count, bounds }, warnings] = [read, [...doubts, ...read.warnings]];
  const terrain = ground.withBuildings(read);
  return { count, bounds, warnings, coverage: terrain.packedCoverage(), terrain: context.keep(terrain) };
}

/** What is absent stays as it is for the trees that `ground` has. */
export interface Foliage {
  trunk?: number;
  transmission: Float64Array;
  leaves?: string;
}

/** Stands the trees of a GeoJSON `file`, or of a `canopy` of heights, on `ground`. */
export async function trees(
  { ground, file, canopy, ...foliage }: { ground: WebTerrain; file?: SentFile; canopy?: WebTerrain } & Foliage,
  context: JobContext,
) {
  const { WebTrees } = answers();
  const [bytes, doubts] = file ? await plainGeoJson(file, context) : [new Uint8Array(), []];
  const read = canopy ? WebTrees.ofCanopy(canopy) : WebTrees.ofGeoJson(file!.name, bytes);
  const [{ count, bounds }, warnings] = [read, [...doubts, ...read.warnings]];
  const terrain = ground.withTrees(read, foliage.trunk, foliage.transmission, foliage.leaves);
  return { count, bounds, warnings, coverage: terrain.packedCoverage(), terrain: context.keep(terrain) };
}

/** Makes the changes that some GeoJSON proposes, or those that it marks as `existing`. */
export async function proposal(
  { ground, geoJson, existing }: { ground: WebTerrain; geoJson: string; existing: boolean },
  { stop, keep }: JobContext,
) {
  const [terrain, warnings] = await ground.withProposal(geoJson, existing, stop);
  return { warnings, coverage: terrain.packedCoverage(), terrain: keep(terrain) };
}

export function things({ terrain, at }: { terrain: WebTerrain; at: TileAt }, { stop }: JobContext) {
  return terrain.things(...at, stop);
}
