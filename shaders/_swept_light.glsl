// Sunlight from the shadow ceiling, after a march of a few steps to the next segment.

uniform usampler2D u_ceiling;
uniform float u_lead;

// A pixel marches at least so many texels past its first step: nearer than that, a neighbouring line is no stand-in.
const float NEAR = 1.5;

// The clearance of the sun for an eye `eye` metres above sea level at `at`, in the sun's frame.
float sunClearance(vec2 at, float eye) {
    float sun = sunSlope(altitudeAt(sunward(at)), eye);
    float metres = stepLength(at);

    float segment = segmentAt(at.x + u_lead + NEAR - 1.0);
    float start = segment * float(SEGMENT_LENGTH) - u_half_grid.x - at.x;
    float line = lineThrough(at) + u_half_grid.y;
    uvec2 left = texelFetch(u_ceiling, ivec2(line, segment), 0).xy;
    uvec2 right = texelFetch(u_ceiling, ivec2(line + 1.0, segment), 0).xy;
    vec4 occluders = unpackOccluders(left, right, fract(line)) + vec2(-eye, start * metres).xxyy;
    float skyline = max(seaHorizon(eye), max(slopeTo(occluders.x, occluders.z), slopeTo(occluders.y, occluders.w)));

    // The march ends where gentle ground begins.
    float middle = start + float(HALF_SEGMENT);
    bvec2 gentle = bvec2(left & right & GENTLE);
    float end = 0.5 + (gentle.x && middle >= u_lead ? -1.0 : gentle.y ? middle : middle + float(HALF_SEGMENT));
    float hidden = upperLimb(sun);
    vec2 uv = toRing(at);
    vec2 stride = u_ring_axes * heading(at);
    float texels = u_lead;
    do {
        skyline = max(skyline, slopeTo(heightAt(uv + texels * stride) - eye, texels * metres));
        texels += 1.0;
    } while (texels <= end && skyline < hidden);
    return unlessCovered(uv, clearance(sun, skyline));
}
