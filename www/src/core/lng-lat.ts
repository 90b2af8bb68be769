/** A WGS84 position in degrees. MapLibre's `LngLat` and Leaflet's `LatLng` both are one. */
export interface LngLat {
  lng: number;
  lat: number;
}
