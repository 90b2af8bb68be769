// For each cell of the sun's frame and each leg: the level above which a ray from that cell meets nothing in that leg.
// The legs' textures hold the peak of each square of PEAK_SQUARE texels here.

out uvec4 result;

float ceilingOf(sampler2D peaks, int leg, vec2 at, float slope) {
    // All lengths are in the leg's texels.
    float scale = u_leg_scales[leg], metres = stepLength(at) / scale;
    float halfCell = 0.5 * overheadCell() * scale;
    // Four squares hold all within half a square of a point. A step's rays lie within that, with their ripple.
    float radius = 0.5 * PEAK_SQUARE - 0.75;
    float step = 2.0 * (sqrt(radius * radius - halfCell * halfCell) - halfCell);
    vec2 start = toLeg(leg, at), stride = u_leg_turn * heading(at);
    float end = min(u_leg_reaches[leg] * scale, (u_leg_tops[leg] - u_lowest_eye) / (max(slope, 1e-3) * metres));
    float ceiling = NO_GROUND;
    for (float near = leg > 0 ? u_leg_reaches[max(leg - 1, 0)] * scale : 0.0; near < end * (1.0 + OVERHEAD_GROWTH) + 1.0; near += step) {
        vec2 square = (start + stride * (near + 0.5 * step)) / PEAK_SQUARE;
        float peak = max(
            max(legValue(peaks, square - 0.5), legValue(peaks, square + 0.5)),
            max(legValue(peaks, square + vec2(0.5, -0.5)), legValue(peaks, square + vec2(-0.5, 0.5)))
        );
        // A marched step counts from its start, which lies before the texel that it reads.
        float nearest = max(near * (1.0 - OVERHEAD_GROWTH) - 1.0, 0.0);
        ceiling = max(ceiling, peak - slope * metres * (slope > 0.0 ? nearest : near + step));
    }
    return ceiling;
}

void main() {
    vec2 at = gl_FragCoord.xy * overheadCell() - u_half_grid;
    float slope = sunSlope(altitudeAt(sunward(at)), u_lowest_eye) - REFRACTION_SPREAD;
    result = floatBitsToUint(vec4(
        ceilingOf(u_leg_0, 0, at, slope),
        ceilingOf(u_leg_1, 1, at, slope),
        ceilingOf(u_leg_2, 2, at, slope),
        ceilingOf(u_leg_3, 3, at, slope)
    ));
}
