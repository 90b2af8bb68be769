/** A small town in metres east and north of a place, and a ray tracer that shares nothing with the product. */

export const HOME = { lng: 11, lat: 47 };
const RADIANS = Math.PI / 180;

/** The metres in a degree eastward and northward, on WGS84. */
function degreeAt(lat) {
  const w = Math.sqrt(1 - 0.00669438 * Math.sin(lat * RADIANS) ** 2);
  return [(6378137 * Math.cos(lat * RADIANS) * RADIANS) / w, (6335439.3 * RADIANS) / w ** 3];
}

export function lngLatAt(east, north) {
  const [x, y] = degreeAt(HOME.lat);
  return [HOME.lng + east / x, HOME.lat + north / y];
}

export function metresOf([lng, lat, height], origin = HOME) {
  const [x, y] = degreeAt(origin.lat);
  return [(lng - origin.lng) * x, (lat - origin.lat) * y, height];
}

export function block([west, south, east, north], properties) {
  const ring = [lngLatAt(west, south), lngLatAt(east, south), lngLatAt(east, north), lngLatAt(west, north)];
  return { type: 'Feature', properties, geometry: { type: 'Polygon', coordinates: [[...ring, ring[0]]] } };
}

export const point = (east, north, properties) => ({
  type: 'Feature',
  properties,
  geometry: { type: 'Point', coordinates: lngLatAt(east, north) },
});

export const line = (corners, properties) => ({
  type: 'Feature',
  properties,
  geometry: { type: 'LineString', coordinates: corners.map((corner) => lngLatAt(...corner)) },
});

export const collection = (...features) => ({ type: 'FeatureCollection', features });

/** The CRS whose coordinates are those metres. */
export const PLOT_CRS = `+proj=tmerc +lat_0=${HOME.lat} +lon_0=${HOME.lng} +ellps=WGS84`;

/** A square ASCII grid in that CRS, which is level. */
export function levelGrid(cells, size, height, [east, north] = [0, 0]) {
  const half = (cells * size) / 2;
  const head = `ncols ${cells}\nnrows ${cells}\nxllcorner ${east - half}\nyllcorner ${north - half}\ncellsize ${size}\n`;
  return head + `${`${height} `.repeat(cells)}\n`.repeat(cells);
}

/** A house, and a tower whose north wall is 20 m from the house's south wall. */
export const STREET = {
  type: 'FeatureCollection',
  features: [
    block([-20, 0, 20, 12], { name: 'House', height: 15 }),
    block([-5, -30, 5, -20], { name: 'Tower', height: 30 }),
  ],
};

/** A house of 10 by 6 m with a ridge at 8 m, as OBJ. */
export const HOUSE_OBJ =
  'v 0 0 0\nv 10 0 0\nv 10 0 6\nv 0 0 6\nv 0 5 0\nv 10 5 0\nv 10 5 6\nv 0 5 6\nv 0 8 3\nv 10 8 3\n' +
  'f 1 5 6 2\nf 4 3 7 8\nf 1 4 8 9 5\nf 2 6 10 7 3\nf 5 9 10 6\nf 8 7 10 9\n';

/** East, north and up. */
export function toward(altitude, azimuth) {
  const level = Math.cos(altitude * RADIANS);
  return [level * Math.sin(azimuth * RADIANS), level * Math.cos(azimuth * RADIANS), Math.sin(altitude * RADIANS)];
}

const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** Whether a ray meets any triangle, by Möller and Trumbore. */
export function isBlocked(triangles, from, direction) {
  return triangles.some(([a, b, c]) => {
    const [ab, ac, start] = [minus(b, a), minus(c, a), minus(from, a)];
    const [p, q] = [cross(direction, ac), cross(start, ab)];
    const [u, v, along] = [dot(start, p), dot(direction, q), dot(ac, q)].map((part) => part / dot(ab, p));
    return u >= 0 && v >= 0 && u + v <= 1 && along > 0;
  });
}
