// A segment of the ceiling is two words: the occluder of the disc's lower edge with the verdict on the first half, and
// that of the upper edge with the second's. Writing and reading them is much of a frame, so they are short. From its
// highest bits down, a word holds:
//   20  the height, rounded down to one of equal steps
//   10  the distance from the segment's start, as the exponent and the first five digits of a float
//    2  the verdict

// The lowest height, and a step.
uniform vec2 u_levels;

// Distances count in quarters of a texel, so that all of them have this bit.
const uint TWO = 0x40000000u;

// The occluder is first moved along the sun's ray to a distance that can be kept, which moves no shadow.
uint packOccluder(float height, float distance, float sun) {
    float quarter = 0.25 * u_metres_per_texel;
    uint bits = floatBitsToUint(max(distance / quarter, 2.0)) + 0x20000u & 0xfffc0000u;
    float kept = uintBitsToFloat(bits) * quarter;
    height += (kept - distance) * (sun + distance * (1.0 / OPTICAL_RADIUS));
    return uint(clamp((height - u_levels.x) / u_levels.y, 0.0, float(CEILING_LEVELS - 1))) << 12 | (bits ^ TWO) >> 16;
}

// Both heights, then both distances, at a share of the way from one line's segment to the next one's.
vec4 unpackOccluders(uvec2 left, uvec2 right, float share) {
    vec2 levels = mix(vec2(ivec2(left >> 12)), vec2(ivec2(right >> 12)), share);
    vec2 quarters = mix(uintBitsToFloat((left & 0xffcu) << 16 | TWO), uintBitsToFloat((right & 0xffcu) << 16 | TWO), share);
    return vec4(u_levels.x + u_levels.y * levels, 0.25 * u_metres_per_texel * quarters);
}
