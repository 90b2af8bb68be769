// The best occluders beyond each group (x is the line, y the group): those of the line's later groups, and of its legs.

uniform usampler2D u_segments;
// Where the legs begin among the groups, and the pieces of the finest.
uniform int u_first_piece;
uniform int u_pieces;
// The sum of the legs' steps, which are different powers of two.
uniform uint u_leg_steps;
// The highest ground among the groups, and on any leg.
uniform float u_highest;
uniform float u_legs_highest;

out uvec4 result;

// A coarser leg has fewer lines, between which the occluders are interpolated.
void considerLegs(int line) {
    uint steps = u_leg_steps;
    int piece = 0;
    do {
        float between = float(line) / float(steps & ~(steps - 1u));
        vec4 left = occludersAt(u_segments, groupTexel(int(between), u_first_piece + piece));
        consider(mix(left, occludersAt(u_segments, groupTexel(int(between) + 1, u_first_piece + piece)), fract(between)));
        if (++piece >= u_pieces) steps &= steps - 1u;
    } while (steps != 0u);
}

void main() {
    int line = int(gl_FragCoord.x), group = int(gl_FragCoord.y) + 1;
    float v = float(line) - u_half_grid.y, start = groupStart(group), end = lineExit(v, 0.0);
    beginSearch(onLine(start, v));

    ivec2 texel = groupTexel(line, group);
    bool inReach;
    do {
        uint word = texelFetch(u_segments, texel, 0).x;
        vec2 occluder = unpackSegment(word);
        float metres = sunward(onLine(start + occluder.y, v));
        consider(start <= end ? occluder.x : NO_GROUND, metres, (word & KIND_BITS) == GENTLE_GROUND);
        inReach = isInReach(u_highest, metres);
        start += float(GROUP_LENGTH);
        texel.y += 2;
    } while (inReach && start <= end);
    if (isInReach(u_legs_highest, sunward(onLine(end, v)))) considerLegs(line);
    result = floatBitsToUint(searchBest);
}
