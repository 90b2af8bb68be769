// A picture's rectangle, as a mesh of u_divisions squared quads.

uniform int u_divisions;
// With three divisions the middle quad is left out. It lies just within these corners of a finer picture.
uniform vec4 u_hidden;

void main() {
    int quad = gl_VertexID / 6;
    int corner = gl_VertexID % 3 + gl_VertexID / 3 % 2;
    if (u_divisions == 3 && quad == 4) corner = 0;
    ivec2 node = ivec2(quad % u_divisions + (corner & 1), quad / u_divisions + (corner >> 1));
    vec2 local = vec2(2 * node) / float(u_divisions) - 1.0;
    if (u_divisions == 3) {
        vec2 inner = mix(u_hidden.xy, u_hidden.zw, 0.5 + 0.49 * sign(local));
        local = mix(local, clamp(inner, -1.0, 1.0), lessThan(abs(local), vec2(0.5)));
    }

    float facing;
    gl_Position = project(offsetAt(local), 0.0, facing);
    // The map sets the depth of a layer; the near and far planes must not cut it.
    gl_Position.z = 0.0;
    findSpot(local, facing);
}
