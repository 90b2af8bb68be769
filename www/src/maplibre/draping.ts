import type { Map as MapLibreMap } from 'maplibre-gl';

/** The kinds of layer that MapLibre draws into the textures of its 3D terrain. */
const DRAPED = ['background', 'fill', 'line', 'raster', 'hillshade', 'color-relief'];

/** MapLibre draws its fog from this pitch on. */
const FOG_PITCH = 60;

/**
 * Whether a layer that paints over the finished 3D terrain looks as it would if it were draped. That is far quicker,
 * since a draped layer that changes has the basemap drawn again with it, tile by tile.
 */
export function canPaintOnTerrain(map: MapLibreMap, id: string): boolean {
  const zoom = map.getZoom();
  const layers = map.getLayersOrder().flatMap((each) => map.getLayer(each) ?? []);
  const place = layers.findIndex((layer) => layer.id === id);
  const [below = [], above = []] = [layers.slice(0, place), layers.slice(place + 1)].map((side) =>
    side.filter((layer) => !layer.isHidden(zoom)),
  );
  const isDraped = ({ type }: { type: string }) => DRAPED.includes(type);
  // The depth buffer must hold the terrain, and nothing that stands on it.
  const isBare = below.some(isDraped) && !below.some((layer) => layer.is3D());
  // Fog is laid over the last draped layer, and belongs over this one too.
  const sky = map.getSky() as ReturnType<MapLibreMap['getSky']> | undefined;
  const hasFog = sky !== undefined && sky['fog-ground-blend'] !== 1 && map.getPitch() > FOG_PITCH;
  return isBare && (!hasFog || above.some(isDraped));
}
