// From Mercator units east and south of the camera's origin, and metres above sea level, to clip space.

uniform mat4 u_matrix;
uniform float u_origin_northing;
// 0 on a flat map, 1 on the globe.
uniform float u_globeness;
// From the unit sphere, turned so that the origin has longitude 0.
uniform mat4 u_globe_matrix;
uniform vec4 u_horizon_plane;

// Longitude from the origin, and northing, in Mercator radians.
vec2 radiansAt(vec2 offset) {
    return vec2(0.0, u_origin_northing) + 2.0 * PI * vec2(offset.x, -offset.y);
}

// `facing` is negative on the far side of the globe.
vec4 project(vec2 offset, float height, out float facing) {
    vec4 clip = u_matrix * vec4(offset, height, 1.0);
    facing = 1.0;
#ifndef FLAT
    if (u_globeness > 0.0) {
        vec2 place = radiansAt(offset);
        vec2 lon = sinCos(clamp(place.x, -PI, PI));
        vec2 lat = latitudeAt(place.y);
        vec3 onSphere = vec3(lon.x * lat.y, lat.x, lon.y * lat.y);
        facing = dot(vec4(onSphere, 1.0), u_horizon_plane);
        clip = mix(clip, u_globe_matrix * vec4(onSphere * (1.0 + height / EARTH_RADIUS), 1.0), u_globeness);
    }
#endif
    return clip;
}
