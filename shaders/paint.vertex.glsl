// A picture's rectangle, as a mesh of u_divisions squared quads.

uniform int u_divisions;
uniform vec2 u_area_centre;
uniform mat2 u_area_axes;
// From this picture to the next finer one, both running from -1 to 1.
uniform vec2 u_finer_origin;
uniform mat2 u_finer_axes;
// Earth-fixed, turned so that the camera's origin has longitude 0.
uniform vec3 u_sun;

out vec2 v_uv;
out vec2 v_finer;
// Negative behind the globe, and beyond the map's northern or southern edge.
out vec3 v_shown;
out vec3 v_sun;

void main() {
    int quad = gl_VertexID / 6;
    int corner = gl_VertexID % 3 + gl_VertexID / 3 % 2;
    v_uv = vec2(quad % u_divisions + (corner & 1), quad / u_divisions + (corner >> 1)) / float(u_divisions);
    vec2 local = 2.0 * v_uv - 1.0;
    vec2 offset = u_area_centre + u_area_axes * local;
    vec2 place = radiansAt(offset);

    float facing;
    gl_Position = project(offset, 0.0, facing);
    // The map sets the depth of a layer; the near and far planes must not cut it.
    gl_Position.z = 0.0;
    v_finer = u_finer_origin + u_finer_axes * local;
    v_shown = vec3(facing, PI - place.y, PI + place.y);
    v_sun = localDirection(u_sun, vec2(place.x, clamp(place.y, -PI, PI)));
}
