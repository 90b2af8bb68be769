// Where a marker appears, and whether it does.

uniform sampler2D u_states;
// One bit for each state that passes the filter.
uniform uint u_shown;
uniform float u_exaggeration;
// With a list, each vertex stands for the marker that the list names. A texel holds four.
uniform bool u_listed;
uniform usampler2D u_list;

int markerOf(int vertex) {
    return u_listed ? int(texelFetch(u_list, markerTexel(vertex >> 2), 0)[vertex & 3]) : vertex;
}

struct Placed {
    uvec4 marker;
    uint state;
    bool shown;
    // Normalised device coordinates.
    vec2 at;
};

// `copy` counts worlds eastward from the nearest.
Placed placeMarker(ivec2 texel, int copy) {
    uvec4 marker = texelFetch(u_markers, texel, 0);
    uvec3 bytes = uvec3(texelFetch(u_states, texel, 0).rgb * 255.0 + 0.5);
    float ground = GROUND_UNIT * float(int(bytes.x << 16 | bytes.y << 24) >> 16);
    float height = u_exaggeration > 0.0 ? ground * u_exaggeration + uintBitsToFloat(marker.z) : 0.0;
    float facing;
    vec4 clip = project(markerOffset(marker) + vec2(copy, 0.0), height, facing);
    bool shown = markerSize(marker) > 0.0 && (u_shown >> bytes.z & 1u) == 1u && facing >= 0.0 && clip.w > 0.0;
    return Placed(marker, bytes.z, shown, clip.xy / clip.w);
}
