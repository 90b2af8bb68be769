// Sunlight from the shadow ceiling, after a march of a few steps to the next cell.

uniform usampler2D u_ceiling;
uniform float u_lead;

// The clearance of the sun for an eye `eye` metres above sea level at `at`, in the sun's frame.
float sunClearance(vec2 at, float eye) {
    float here = sunward(at);
    float sun = sunSlope(altitudeAt(here), eye);

    float cell = cellAt(at.x + u_lead + NEAR);
    float line = lineThrough(at) + u_half_grid.y;
    uvec4 left = texelFetch(u_ceiling, ivec2(line, cell), 0);
    uvec4 right = texelFetch(u_ceiling, ivec2(line + 1.0, cell), 0);
    vec4 occluders = mix(uintBitsToFloat(left), uintBitsToFloat(right), fract(line));
    float skyline = max(slopeTo(occluders.x - eye, occluders.y - here), slopeTo(occluders.z - eye, occluders.w - here));
    skyline = max(skyline, seaHorizon(eye));

    bool steep = ((left.w | right.w) & STEEP) != 0u;
    float end = steep ? (cell + 1.0) * float(CELL_LENGTH) - 0.5 - u_half_grid.x - at.x : 0.0;
    float hidden = upperLimb(sun);
    float metres = stepLength(at);
    vec2 uv = toRing(at);
    vec2 stride = u_ring_axes * heading(at);
    float texels = u_lead;
    do {
        skyline = max(skyline, slopeTo(heightAt(uv + texels * stride) - eye, texels * metres));
        texels += 1.0;
    } while (texels <= end && skyline < hidden);
    return unlessCovered(uv, clearance(sun, skyline));
}
