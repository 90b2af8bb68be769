// One point sprite a marker. In the sun it is filled, in the shade a ring round a dark core, else pale and slashed.
// A small one is a dot: bright, dark or pale.

uniform sampler2D u_palette;
// A byte a marker, or a single 0 while nothing is selected.
uniform usampler2D u_selection;
uniform int u_first;
// Whether the states are those of the list, in its order.
uniform bool u_sifted;
uniform int u_first_copy;
// The viewport is larger than the screen, so that a sprite stays while its centre is outside.
uniform vec2 u_shrink;
// Of markers that are not selected.
uniform float u_opacity;
// Added to the radius of the highlighted marker.
uniform float u_growth;

flat out vec4 v_body;
flat out float v_radius;
flat out uint v_style;

void main() {
    ivec2 texel = markerTexel(markerOf(u_first + gl_VertexID));
    ivec2 stateTexel = u_sifted ? markerTexel(u_first + gl_VertexID) : texel;
    uvec4 marker;
    uint state;
    vec2 at;
    bool shown = placeMarker(texel, stateTexel, u_first_copy + gl_InstanceID, marker, state, at);
    bool selected = texelFetch(u_selection, min(texel, textureSize(u_selection, 0) - 1), 0).r > 0u;
    state = u_sun_state ? state : SUN;
    float radius = markerRadius(markerSize(marker)) + u_growth + (selected ? u_pixel_ratio : 0.0);
    bool isDot = radius < 0.5 * float(MARKER_DOT) * u_pixel_ratio && !selected && u_halo == 0.0;

    vec4 colour = texelFetch(u_palette, ivec2(marker.w & 255u, 0), 0);
    vec3 body = state == UNKNOWN ? mix(colour.rgb, vec3(0.85), 0.65) : colour.rgb;
    body = state == SHADE && isDot ? mix(body, DARK, 0.72) : body;
    v_body = vec4(body, u_high_contrast ? 1.0 : colour.a * (selected ? 1.0 : u_opacity));
    v_radius = radius;
    v_style = marker.w >> 16 << SHAPE_SHIFT | uint(state == SHADE) * IS_SHADED | uint(state == UNKNOWN) * IS_UNKNOWN |
        uint(selected) * IS_SELECTED | uint(isDot) * IS_DOT;

    gl_PointSize = spriteSize(radius, v_style);
    gl_Position = vec4(shown ? at * u_shrink : vec2(2.0), 0.0, 1.0);
}
