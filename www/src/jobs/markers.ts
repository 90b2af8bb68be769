import { PointLoader, type MarkerPoints } from '../core/marker-points.js';

/** The k-d tree of some markers, as bytes. */
export function markerIndex(points: MarkerPoints): Uint8Array {
  const markers = new PointLoader(points).load().handle;
  try {
    return markers.makeIndex();
  } finally {
    markers.free();
  }
}
