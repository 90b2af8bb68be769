/** Everything that must be fetched for an area. The service worker keeps the answers. */

import type { StyleSpecification, VectorSourceSpecification } from 'maplibre-gl';
import { loadTile, Terrain } from 'shadecast';
import { fetchJson } from '../../kit/work/request';
import type { Area } from './store';
import { basemapTiles, elevationTiles, MOST_TILES, tooLarge } from './tiles';

export type Load = () => Promise<unknown>;

const PATIENCE_MS = 30_000;
/** Latin letters, and punctuation. The browser draws the others in a font of its own. */
const GLYPHS = ['0-255', '256-511', '8192-8447'];

/** Sprites, and the letters of each font. */
function extrasOf({ sprite = [], glyphs, layers }: StyleSpecification): string[] {
  const sprites = typeof sprite === 'string' ? [sprite] : sprite.map(({ url }) => url);
  const endings = ['.json', '.png', '@2x.json', '@2x.png'];
  const fonts = layers.flatMap((layer) => {
    const names: unknown = layer.type === 'symbol' && layer.layout?.['text-font'];
    return Array.isArray(names) && names.every((name) => typeof name === 'string') ? names.join() : [];
  });
  return [
    ...sprites.flatMap((url) => endings.map((ending) => url.replace(/(?=\?)|$/, ending))),
    ...fonts.flatMap((font) =>
      GLYPHS.flatMap((range) => glyphs?.replace('{fontstack}', font).replace('{range}', range) ?? []),
    ),
  ];
}

async function tilesOf(source: VectorSourceSpecification, { boxes }: Area, signal: AbortSignal): Promise<string[]> {
  const described = source.url ? ((await fetchJson(source.url, signal, PATIENCE_MS)) as typeof source) : {};
  const { tiles = [], minzoom = 0, maxzoom = 14, scheme } = { ...described, ...source };
  return basemapTiles(boxes, Math.min(maxzoom, 16))
    .filter(([z]) => z >= minzoom)
    .flatMap(([z, x, y]) =>
      // The map spreads its requests over the templates, and the buildings are read from the first.
      [tiles[0], tiles[(x + y) % tiles.length]].flatMap(
        (template) =>
          template
            ?.replace('{z}', `${z}`)
            .replace('{x}', `${x}`)
            .replace('{y}', `${scheme === 'tms' ? 2 ** z - 1 - y : y}`) ?? [],
      ),
    );
}

/** The loads in groups, within each of which they are of one kind. It fetches the descriptions that name them. */
export async function loadsOf(area: Area, signal: AbortSignal): Promise<{ groups: Load[][]; free: () => void }> {
  const styles = (await Promise.all(
    area.styles.map((url) => fetchJson(url, signal, PATIENCE_MS)),
  )) as StyleSpecification[];
  const sources = styles.flatMap(({ sources }) => Object.values(sources).filter((source) => source.type === 'vector'));
  const tiles = (await Promise.all(sources.map((source) => tilesOf(source, area, signal)))).flat();
  const loading = (url: string) => async () => {
    const response = await fetch(url, { signal });
    await response.blob();
    if (!response.ok && response.status !== 404) throw new Error(`The basemap’s server answered ${response.status}.`);
  };
  // A terrain that has been used would not fetch what it holds already.
  const terrain = await Terrain.open(area.elevation);
  const groups = [
    elevationTiles(area.boxes, terrain.info.maxZoom, tiles.length > 0).map(
      (tile) => () => loadTile(terrain, tile, { signal }),
    ),
    ...[tiles, styles.flatMap(extrasOf)].map((urls) => [...new Set(urls)].map(loading)),
  ];
  if (groups.flat().length > MOST_TILES) throw tooLarge();
  return { groups, free: () => terrain.free() };
}
