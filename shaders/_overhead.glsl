// The share of sunlight that reaches an eye through crowns and past raised solids, if there is anything OVERHEAD. A ray
// may pass beneath those, so it is marched: but only along the legs in which it lies below their ceiling.
//
// A leg's texture holds the top of a span above sea level. Its lowest bits tell its kind and its depth.

#ifdef OVERHEAD
uniform usampler2D u_overhead_ceiling;
// The share that passes a crown in this season, and an evergreen one.
uniform vec2 u_passing;
// 1 where there are trees, and else 0.
uniform float u_ripple;

vec4 overheadCeiling(vec2 at) {
    vec2 cell = clamp(at + u_half_grid, vec2(0.0), 2.0 * u_half_grid) / overheadCell();
    return uintBitsToFloat(texelFetch(u_overhead_ceiling, ivec2(cell), 0));
}

// Whether nothing overhead can shade any ground within `reach` of a place, each way.
bool isOpenOverhead(vec2 middle, vec2 reach) {
    vec4 highest = vec4(NO_GROUND);
    vec2 steps = ceil(2.0 * reach / overheadCell());
    for (float y = 0.0; y <= steps.y; y++) {
        for (float x = 0.0; x <= steps.x; x++) {
            highest = max(highest, overheadCeiling(middle + min(vec2(x, y) * overheadCell() - reach, reach)));
        }
    }
    return all(lessThan(highest, vec4(u_lowest_eye)));
}

float throughLeg(sampler2D spans, int leg, vec2 at, float eye, float slope) {
    float metres = stepLength(at), side = metres / u_leg_scales[leg];
    vec2 texel = toLeg(leg, at), stride = u_leg_turn * heading(at) / side;
    // A ripple of half a texel, with a period that divides the texture, turns square texels into a leafy edge.
    texel += u_ripple * (abs(fract(texel.yx * 0.25) - 0.5) + abs(fract(texel.yx * 0.625 + texel * 0.375) - 0.5) - 0.5);
    float end = min(u_leg_reaches[leg] * metres, (u_leg_tops[leg] - eye) / max(slope, 1e-3));
    float share = 1.0;
    // Steps grow with distance. Each tests the heights that the ray has along all of it.
    for (float near = leg > 0 ? u_leg_reaches[max(leg - 1, 0)] * metres : 0.0, far; near < end; near = far) {
        far = near + max(side, near * OVERHEAD_GROWTH);
        float top = legValue(spans, texel + stride * (0.5 * (near + far)));
        if (eye + near * slope >= top) continue;
        int bits = floatBitsToInt(top);
        bool opaque = (bits & OPAQUE) != 0;
        float steps = float(bits & (opaque ? OPAQUE : EVERGREEN) - 1);
        // A sloping sheet is a flight of steps here, which only some depth closes.
        if (eye + far * slope > top - max(steps * steps * DEPTH_UNIT, side)) {
            if (opaque) return 0.0;
            share = min(share, (bits & EVERGREEN) != 0 ? u_passing.y : u_passing.x);
        }
    }
    return share;
}

float throughOverhead(vec2 at, float eye) {
    bvec4 below = lessThan(vec4(eye), min(overheadCeiling(at), u_leg_tops));
    if (!any(below)) return 1.0;
    float slope = sunSlope(altitudeAt(sunward(at)), eye);
    float share = below.x ? throughLeg(u_leg_0, 0, at, eye, slope) : 1.0;
    if (below.y && share > 0.0) share = min(share, throughLeg(u_leg_1, 1, at, eye, slope));
    if (below.z && share > 0.0) share = min(share, throughLeg(u_leg_2, 2, at, eye, slope));
    if (below.w && share > 0.0) share = min(share, throughLeg(u_leg_3, 3, at, eye, slope));
    return share;
}
#else
float throughOverhead(vec2 at, float eye) {
    return 1.0;
}
#endif
