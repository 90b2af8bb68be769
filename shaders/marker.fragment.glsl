// From the outside in: a white halo, the edge, the body and the core, each border one pixel soft. Premultiplied.

uniform float u_halo;

flat in vec4 v_body;
flat in vec4 v_core;
flat in vec4 v_edge;
flat in vec4 v_form;

out vec4 colour;

void main() {
    vec2 at = (gl_PointCoord - 0.5) * v_form.x;
    float depth = 0.5 - shapeDistance(v_form.z, at, v_form.y);
#ifdef DOTS
    colour = v_body.a * clamp(depth, 0.0, 1.0) * vec4(v_body.rgb, 1.0);
#else
    float slash = v_form.w + 0.5 - 0.7071 * abs(at.x + at.y);
    vec4 inside = clamp(vec4(depth, depth - u_halo, min(depth - v_edge.w, 1.0 - slash), depth - v_core.w), 0.0, 1.0);
    vec3 paint = mix(v_edge.rgb, mix(v_body.rgb, v_core.rgb, inside.w), inside.z);
    colour = v_body.a * vec4(paint * inside.y + (inside.x - inside.y), inside.x);
#endif
}
