// The share of sunlight that reaches an eye through the crowns of trees, if there are CROWNS. A ray through any crown
// keeps one share, and one that passes beneath it keeps all, so there is no ceiling to look up: each ray is marched.

#ifdef CROWNS
// The crowns' tops above sea level. The lowest bits of each are the crown's depth in steps, and the next marks an
// evergreen.
uniform sampler2D u_crowns;
uniform vec2 u_crowns_origin;
uniform mat2 u_crowns_axes;
// In metres: one of their texels, and the highest of them.
uniform float u_crowns_texel;
uniform float u_crowns_top;
// The share that passes a crown in this season, and an evergreen one.
uniform vec2 u_passing;

float throughCrowns(vec2 at, float eye) {
    vec2 size = vec2(textureSize(u_crowns, 0));
    vec2 texel = (u_crowns_origin + u_crowns_axes * at) * size;
    // A ripple of half a texel, with a period that divides the texture, turns square texels into a leafy edge.
    texel += 0.25 * (sin(texel.yx * (0.5 * PI)) + sin(texel.yx * (1.25 * PI) + texel * (0.75 * PI)));
    vec2 stride = u_crowns_axes * heading(at) * size / stepLength(at);
    float slope = sunSlope(altitudeAt(sunward(at)), eye);
    float end = min(CROWN_REACH, (u_crowns_top - eye) / max(slope, 1e-3));
    float share = 1.0;
    // Steps grow with distance. Each tests the heights that the ray has along all of it.
    for (float near = 0.0, far; near < end; near = far) {
        far = near + u_crowns_texel + near / 48.0;
        vec2 middle = texel + stride * (0.5 * (near + far));
        float top = texelFetch(u_crowns, ivec2(fract(middle / size) * size), 0).r;
        uint bits = floatBitsToUint(top);
        float depth = float(bits % uint(CROWN_STEPS)) * CROWN_STEP;
        if (eye + near * slope < top && eye + far * slope > top - depth) {
            // Behind a bare crown there may still be an evergreen.
            if ((bits & uint(CROWN_STEPS)) != 0u || u_passing.x == u_passing.y) return u_passing.y;
            share = u_passing.x;
        }
    }
    return share;
}
#else
float throughCrowns(vec2 at, float eye) {
    return 1.0;
}
#endif
