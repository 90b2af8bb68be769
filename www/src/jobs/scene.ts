/** Scenes, which are built and asked in a worker. */

import type {
  LayerReaders,
  Query,
  SceneOrder,
  ScenePart,
  SceneSpec,
  Weather,
  WebScene,
  WebTerrain,
} from '../../wasm/shadecast_answers.js';
import { answers } from '../core/answers.js';
import { readWith, type SentFile } from '../core/files.js';
import type { JobContext } from './context.js';
import { modelIn, plainGeoJson } from './reading.js';

/** What the addresses of a spec stand for. Terrains are members of the job's own input, so that they are lent. */
export interface LayerData {
  files: Record<string, [SentFile, ...SentFile[]]>;
  weather: Record<string, Weather>;
  warningsOfHeights: Record<string, readonly string[]>;
}

export type TerrainAddress = `terrain ${number}`;
type SceneInput = { order: SceneOrder; data: LayerData; earlier?: WebScene; isLenient: boolean };

/** Builds a scene. If it `isLenient`, the layers that cannot be read are left out, and listed with their errors. */
export async function scene(input: SceneInput & Record<TerrainAddress, WebTerrain>, context: JobContext) {
  const { order, data, earlier, isLenient } = input;
  const failures: { index: number; error: unknown; members: object }[] = [];
  const filesAt = (address: string) => data.files[address] ?? unopened();
  const readers: LayerReaders = {
    heights: (address) => (input[address as TerrainAddress] ?? unopened()).share(),
    warningsOfHeights: (address) => [...(data.warningsOfHeights[address] ?? [])],
    geoJson: async (address, options) => plainGeoJson(filesAt(address), options, context),
    async model({ source, at, ...placing }, ground) {
      const [file, ...beside] = filesAt(source.address);
      const model = await modelIn(file, beside, { ...placing, at: at && { lng: at.lon, lat: at.lat } }, context);
      try {
        return model.stand(await ground.elevations(model.probes(), {}, context.stop));
      } finally {
        model.free();
        ground.free();
      }
    },
    weather: async (address) =>
      data.weather[address] ?? readWith(filesAt(address)[0], (await context.readers()).readWeather),
    failed(index, error) {
      if (!isLenient || context.signal.aborted || error instanceof WebAssembly.RuntimeError) throw error;
      // A copy of an error loses members such as its `code`.
      failures.push({ index, error, members: { ...(error as object) } });
    },
  };
  const built = await answers().WebScene.build(order, earlier?.share(), readers, context.stop);
  const kept = (part: ScenePart) => context.keep(built.terrain(part));
  const described = (part: ScenePart) => {
    const terrain = built.terrain(part);
    const description = terrain.describe();
    const { isBare } = terrain;
    terrain.free();
    return { identity: built.identity(part), description, isBare };
  };
  return {
    ...eachPart(kept),
    parts: eachPart(described),
    elevation: built.identity('elevation'),
    facts: built.facts(),
    failures,
    scene: context.keep(built),
  };
}

/** The page has the error of such a layer, and gives that to its caller. */
function unopened(): never {
  throw new Error('The page could not open this layer.');
}

function eachPart<Value>(valueOf: (part: ScenePart) => Value) {
  const parts = ['bare', 'before', 'after', 'backdropBefore', 'backdropAfter'] as const;
  return Object.fromEntries(parts.map((part) => [part, valueOf(part)])) as Record<(typeof parts)[number], Value>;
}

export function ask(
  { scene, query, timeZone }: { scene: WebScene; query: Query; timeZone: string },
  { onProgress, stop }: JobContext,
) {
  return scene.ask(query, timeZone, onProgress, stop);
}

/** Reads a saved scene, and merges it with the spec that is given `beside` it. */
export async function savedScene({ file, beside }: { file: SentFile; beside: SceneSpec }, { readers }: JobContext) {
  const { unpackScene } = await readers();
  return readWith(file, (bytes) => unpackScene(file.name, bytes, beside));
}
