import type { AddProtocolAction, RasterDEMSourceSpecification } from 'maplibre-gl';
import type { Terrain } from '../terrain/terrain.js';
import { stoppable } from '../core/stop.js';

/** MapLibre's module, or what is needed of it. */
export interface Protocols {
  addProtocol(name: string, load: AddProtocolAction): void;
  removeProtocol(name: string): void;
}

export interface Ground {
  /** For `map.addSource`, and then `map.setTerrain`. */
  source: RasterDEMSourceSpecification;
  /** Lets go of the terrain, once the source has been removed. */
  free(): void;
}

/** MapLibre's mesh has a vertex for every second texel, so finer tiles would add requests and little else. */
const FINEST_ZOOM = 17;
const TILE_SIZE = 256;
let count = 0;

/**
 * A terrain as a source for MapLibre's 3D ground: with sea floor, holes and missing tiles repaired, and with all its
 * layers. It shares its tiles with the shade.
 */
export function groundOf(terrain: Terrain, maplibre: Protocols): Ground {
  const [protocol, handle] = [`shadecast${count++}`, terrain.handle.share()];
  maplibre.addProtocol(protocol, async ({ url }, { signal }) => {
    const [z = 0, x = 0, y = 0] = url.split('/').slice(2).map(Number);
    const pixels = await stoppable(signal, (stop) => handle.share().intoTerrarium(z, x, y, stop));
    return { data: await createImageBitmap(new ImageData(pixels, TILE_SIZE)) };
  });
  return {
    source: {
      type: 'raster-dem',
      encoding: 'terrarium',
      tiles: [`${protocol}://{z}/{x}/{y}`],
      tileSize: TILE_SIZE,
      maxzoom: Math.min(terrain.info.maxZoom, FINEST_ZOOM),
      ...(terrain.info.bounds && terrain.info.bounds[2] <= 180 && { bounds: terrain.info.bounds }),
    },
    free() {
      maplibre.removeProtocol(protocol);
      handle.free();
    },
  };
}
