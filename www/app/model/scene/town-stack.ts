/** The top of the surface: trees, models and what the person has drawn, before and after the proposal. */

import { withBuildings, withExisting, withProposal, withTrees, type Terrain } from 'shadecast';
import type { Model } from 'shadecast/town';
import { models, placingOf, readPlaced } from './models';
import { plannedFeatures } from './planned';
import { reused } from './reuse';
import { shadingThings } from './things';
import { foliageOptions, plant, treeFiles } from './trees';

export type TownLayers = NonNullable<ReturnType<typeof townLayers>>;

/** The ground alone; with rasters of heights; and with the buildings of the basemap and of files. */
type Beneath = Record<'bare' | 'unbuilt' | 'built', Terrain>;

export const collection = (features: GeoJSON.Feature[]): GeoJSON.FeatureCollection => ({
  type: 'FeatureCollection',
  features,
});
const kindOf = ({ properties }: GeoJSON.Feature) => String(properties?.kind);
const clears = (it: GeoJSON.Feature) => ['remove', 'lower'].includes(kindOf(it)) && it.geometry.type === 'Polygon';

/** Stand for the layers in `reused`. */
const [FOLIAGE, EXISTING, PROPOSED, CLEARED] = [{}, {}, {}, {}];

const lay = async (layer: object, under: Terrain, features: GeoJSON.Feature[], make: typeof withProposal) =>
  features.length > 0 ? reused(layer, under, features, () => make(under, collection(features))) : under;

/** Reads the signals at once, and gives the work that lays it all. A file that fails is listed among the `failures`. */
export function townLayers() {
  const [trees, foliage] = [treeFiles.value, foliageOptions()];
  const placed = models.value.map((model) => ({ ...model, placing: placingOf(model), stands: model.existing.value }));
  const [buildings, marked] = [plannedFeatures.value, JSON.parse(shadingThings.value) as GeoJSON.Feature[]];
  const drawn = [...buildings, ...marked];
  if (trees.length + placed.length + drawn.length === 0) return undefined;

  return async ({ bare, unbuilt, built }: Beneath, failures: Map<File, unknown>, cancel: AbortSignal) => {
    let top = built;
    const [found, notes] = [new Map<File, Model>(), new Map<File, string[]>()];
    async function add(file: File, step: () => Promise<{ terrain: Terrain; warnings: string[] }>) {
      cancel.throwIfAborted();
      const added = await step().catch((error: unknown) => void failures.set(file, error));
      if (added) notes.set(file, added.warnings);
      top = added?.terrain ?? top;
    }
    async function addModels(stand: boolean) {
      for (const { files, placing } of placed.filter(({ stands }) => stands === stand)) {
        await add(files[0], async () => {
          const [model, ground] = [await readPlaced(files, placing, bare), top];
          found.set(files[0], model);
          const { terrain } = await reused(model, ground, {}, () => withBuildings(ground, model.geoJson));
          return { terrain, warnings: model.warnings };
        });
      }
    }

    for (const files of trees) await add(files[0], () => plant(top, files, foliage));
    await addModels(true);
    // Without a file of trees, drawn ones get their foliage from an empty one.
    if (trees.length === 0 && marked.some((feature) => kindOf(feature) === 'tree')) {
      const ground = top;
      top = (await reused(FOLIAGE, ground, foliage, () => withTrees(ground, collection([]), foliage))).terrain;
    }
    const beneathDrawn = top;
    const [existing, proposed] = [true, false].map((is) => drawn.filter((it) => !!it.properties?.existing === is));
    const before = await lay(EXISTING, top, existing!, withExisting);
    top = await lay(PROPOSED, before, proposed!, withProposal);
    const warnings = proposed!.length > 0 ? top.warnings : [];
    await addModels(false);
    return {
      before: { whole: before, unbuilt },
      after: { whole: top, unbuilt: await lay(CLEARED, unbuilt, proposed!.filter(clears), withProposal) },
      beneathDrawn,
      count: buildings.length,
      files: [...trees, ...placed.map(({ files }) => files)].map(([file]) => file),
      models: found,
      notes,
      warnings,
    };
  };
}
