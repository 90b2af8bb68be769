// For each marker on one plate's ground: the ground's height, and whether the marker sees the sun's centre.

// From Mercator offsets to the patch, which runs from -1 to 1, and to the pass's frame.
uniform vec2 u_patch_centre;
uniform mat2 u_to_patch;
uniform mat2 u_to_frame;
// A byte a marker: 1 more than the state that overrules the one found here. A single row of 0 if there are none.
uniform usampler2D u_given;

out vec4 colour;

#ifdef RAISED
// The camera in the pass's frame, and its height in the terrain's own metres.
uniform vec3 u_eye;
uniform float u_summit;
uniform float u_exaggeration;

// The map draws its terrain less finely than this, so ground has to stand clear above the line of sight to hide.
bool isHidden(vec2 at, float top) {
    float end = u_eye.z > top ? clamp((u_summit - top) / (u_eye.z - top), 0.0, 1.0) : 1.0;
    float excess = -1.0;
    for (float step = 2.0; step <= 32.0; step++) {
        vec3 sight = mix(vec3(at, top), u_eye, end * step * step / 1024.0);
        excess = max(excess, heightAt(toRing(sight.xy)) - sight.z);
    }
    return excess > 25.0;
}
#endif

void main() {
    ivec2 texel = markerTexel(markerOf(int(gl_FragCoord.y) * MARKER_ROW + int(gl_FragCoord.x)));
    uvec4 marker = texelFetch(u_markers, texel, 0);
    vec2 offset = markerOffset(marker) - u_patch_centre;
    if (any(greaterThan(abs(u_to_patch * offset), vec2(1.0)))) discard;

    vec2 at = u_to_frame * offset;
    float ground = heightAt(toRing(at));
    float height = uintBitsToFloat(marker.z);
    uint state = sunClearance(at, max(ground, LOWEST_GROUND) + height) > 0.0 ? SUN : SHADE;
    if (state == SUN && throughOverhead(at, ground + height) <= 0.5) state = SHADE;
    uint given = texelFetch(u_given, min(texel, textureSize(u_given, 0) - 1), 0).r;
    state = given > 0u ? given - 1u : isGround(ground) ? state : UNKNOWN;
#ifdef RAISED
    state = isGround(ground) && isHidden(at, ground + height / u_exaggeration) ? HIDDEN : state;
#endif
    uint level = isGround(ground) ? uint(int(round(clamp(ground, -HIGHEST_GROUND, HIGHEST_GROUND) / GROUND_UNIT))) : 0u;
    colour = vec4(level & 255u, level >> 8 & 255u, state, 0u) / 255.0;
}
