// From the outside in: a white halo, the edge, the body and the core, each border one pixel soft. Premultiplied.
// PLAIN circles have only their own colour and the dark one, and DOTS only their own.

flat in vec4 v_body;
flat in float v_radius;
flat in uint v_style;

out vec4 colour;

const vec3 SELECTED = vec3(0.0, 0.75, 1.0);
// The core begins this share of the way from the edge to the middle.
const float CORE = 0.28;

bool has(uint bit) {
    return (v_style & bit) != 0u;
}

void main() {
    vec2 at = (gl_PointCoord - 0.5) * spriteSize(v_radius, v_style);
    float depth = 0.5 - shapeDistance(float(v_style >> SHAPE_SHIFT), at, v_radius);
    vec3 body = v_body.rgb;
    float slash = (has(IS_UNKNOWN) ? 0.12 * v_radius : -1.0) + 0.5 - 0.7071 * abs(at.x + at.y);
#if defined(DOTS)
    colour = v_body.a * clamp(depth, 0.0, 1.0) * vec4(body, 1.0);
#elif defined(PLAIN)
    float dark = has(IS_SHADED) ? depth - mix(u_pixel_ratio, v_radius, CORE) : max(1.0 + u_pixel_ratio - depth, slash);
    colour = v_body.a * clamp(depth, 0.0, 1.0) * vec4(mix(body, DARK, has(IS_DOT) ? 0.0 : clamp(dark, 0.0, 1.0)), 1.0);
#else
    vec3 edge = has(IS_SELECTED) ? SELECTED : has(IS_DOT) || has(IS_SHADED) && !u_high_contrast ? body : DARK;
    vec3 core = has(IS_DOT) ? body : has(IS_SHADED) ? DARK : u_high_contrast && u_sun_state ? vec3(1.0) : body;
    float rim = u_halo + (u_high_contrast || has(IS_SELECTED) ? 1.5 : 1.0) * u_pixel_ratio;
    vec4 inside = vec4(depth, depth - u_halo, min(depth - rim, 1.0 - slash), depth - mix(rim, v_radius, CORE));
    inside = clamp(inside, 0.0, 1.0);
    vec3 paint = mix(edge, mix(body, core, inside.w), inside.z);
    colour = v_body.a * vec4(paint * inside.y + (inside.x - inside.y), inside.x);
#endif
}
