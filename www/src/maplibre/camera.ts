import type { CustomRenderMethodInput, Map as MapLibreMap } from 'maplibre-gl';
import type { WebCamera } from '../../wasm/shadecast.js';
import { wasm } from '../core/wasm.js';

/** The map's projection in the frame that is being drawn. */
export function cameraOf(map: MapLibreMap, gl: WebGL2RenderingContext, frame: CustomRenderMethodInput): WebCamera {
  const { mainMatrix, fallbackMatrix, clippingPlane, projectionTransition } = frame.defaultProjectionData;
  const round = projectionTransition > 0;
  const { lng, lat } = map.getCenter();
  const { style } = map.getCanvas();
  const [width, height] = [parseFloat(style.width), parseFloat(style.height)];
  const flatMatrix = Float64Array.from(round ? fallbackMatrix : mainMatrix);

  const ratio = gl.drawingBufferWidth / width;
  const camera = wasm().WebCamera.perspective(flatMatrix, lng, lat, map.getBearing(), width, height, ratio);
  if (round) camera.setGlobe(Float64Array.from(mainMatrix), Float64Array.from(clippingPlane), projectionTransition);
  const terrain = map.getTerrain();
  if (terrain) camera.setTerrain(terrain.exaggeration ?? 1, map.getCenterElevation());
  return camera;
}
