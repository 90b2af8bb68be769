// A group is four cells of a line, in one texel. From its highest bits down, a cell's word holds:
//   23  the height of the best occluder from this cell to the group's end, rounded down
//    5  which of the group's samples that is
//    4  the verdicts on the second and the first stretch, as far as the group alone decides them

const int GROUP_LENGTH = GROUP_CELLS * CELL_LENGTH;
const float STEPS_A_METRE = 400.0;
const int LOWEST_STEP = int(LOWEST_GROUND * STEPS_A_METRE);

// No group can tell that a stretch is in the sun, so that verdict is free to mark one with a void.
const uint HAS_VOID = ALL_SUN;

uint packCell(vec2 occluder, uint verdicts) {
    int steps = int(floor(max(occluder.x, LOWEST_GROUND) * STEPS_A_METRE)) - LOWEST_STEP;
    return uint(steps << 9 | int(occluder.y) - 1 << 4) | verdicts;
}

// The height, and the sample from 1 to GROUP_LENGTH.
vec2 unpackCell(uint word) {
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
