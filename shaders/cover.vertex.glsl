// A parallelogram over the part of the target that a pass has to fill.

uniform vec2 u_cover_centre;
uniform mat2 u_cover_axes;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    gl_Position = vec4(u_cover_centre + u_cover_axes * corner, 0.0, 1.0);
}
