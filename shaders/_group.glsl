// A group is four segments of a line, in one texel. From its highest bits down, a segment's word holds:
//   23  the height of the best occluder from this segment to the group's end, rounded down
//    5  which of the group's samples that is
//    4  the kinds of ground in its second and its first half

const int GROUP_LENGTH = GROUP_SEGMENTS * SEGMENT_LENGTH;
const float STEPS_A_METRE = 400.0;
const int LOWEST_STEP = int(LOWEST_GROUND * STEPS_A_METRE);

// Kinds of ground: what a group can tell of half a segment by itself. spread.fragment.glsl turns them into kinds.
// Some of its heights are unknown.
const uint VOID_GROUND = 0u;
// It may shade itself in places.
const uint ROUGH_GROUND = 1u;
// It climbs more slowly than the sun's rays, and nothing in the group shades it.
const uint GENTLE_GROUND = 2u;
// The group's own ground shades all of it.
const uint SHADED_GROUND = 3u;
const uint KIND_BITS = 3u;

uint packSegment(vec2 occluder, uint kinds) {
    int steps = int(floor(max(occluder.x, LOWEST_GROUND) * STEPS_A_METRE)) - LOWEST_STEP;
    return uint(steps << 9 | int(occluder.y) - 1 << 4) | kinds;
}

// The height, and the sample from 1 to GROUP_LENGTH.
vec2 unpackSegment(uint word) {
    return vec2(float(int(word >> 9) + LOWEST_STEP) * (1.0 / STEPS_A_METRE), int(word >> 4 & 31u) + 1);
}

float groupStart(int group) {
    return float(group * GROUP_LENGTH) - u_half_grid.x;
}

// How far ground must lie under the shadow of the disc's upper edge to be all in shade: for peaks between samples, and
// for the refraction of another height.
float shadeMargin(float distance) {
    return 0.5 * u_metres_per_texel + REFRACTION_SPREAD * distance;
}
