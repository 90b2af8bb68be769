// The best occluders of each line beyond the patch that lie in one ring.

uniform float u_step;
uniform vec2 u_margins;
uniform float u_highest;

// There are too few lines to hide a GPU's latency, so each fetches several heights before it looks at them.
const int BATCH = 8;

out uvec4 result;

void main() {
    float line = float(int(gl_FragCoord.y) % u_leg_rows * FOLD) + floor(gl_FragCoord.x);
    float v = line * u_step - u_half_grid.y;
    beginSearch(onLine(lineExit(v, 0.0), v));

    float a = lineExit(v, u_margins.x), end = lineExit(v, u_margins.y);
    // What lies before the first sample belongs to the patch, or to a finer ring.
    float height = HIGHEST_GROUND;
    bool inReach;
    do {
        vec2 middle = onLine(a + 0.5 * float(BATCH) * u_step, v);
        vec2 stride = u_step * (u_ring_axes * heading(middle));
        vec2 uv = toRing(middle) - 0.5 * float(BATCH) * stride;
        float metres = sunward(middle), last = (end - a) / u_step;
        float sinking = u_step * stepLength(middle) * (searchSun() + (metres - searchMetres) * (1.0 / OPTICAL_RADIUS));
        float before = height + sinking;
        // The height of its shadow, its own, and its place in the batch.
        vec3 best = vec3(-1e30, NO_GROUND, 0.0);
        for (float i = 0.0; i < float(BATCH); i++) {
            height = heightAt(uv + i * stride);
            best = height - i * sinking > best.x && i <= last ? vec3(height - i * sinking, height, i) : best;
        }
        consider(best.y, sunward(onLine(a + best.z * u_step, v)), best.x < before && best.z == 0.0);
        a += float(BATCH) * u_step;
        inReach = isInReach(u_highest, metres);
    } while (inReach && a <= end);
    result = floatBitsToUint(searchBest);
}
