// The best occluders of each line beyond the patch that lie in one ring, or in one piece of that leg.

uniform float u_step;
uniform vec2 u_margins;
uniform float u_highest;
uniform int u_first_piece;
uniform int u_pieces;

// There are too few lines to hide a GPU's latency, so each fetches several heights before it looks at them.
const int BATCH = 8;

out uvec4 result;

void main() {
    ivec2 place = lineAndGroup(ivec2(gl_FragCoord.xy));
    float v = float(place.x) * u_step - u_half_grid.y;
    beginSearch(onLine(lineExit(v, 0.0), v));

    float a = lineExit(v, u_margins.x), end = lineExit(v, u_margins.y);
    // A piece is whole batches, and its last sample is the next one's first.
    float batches = floor(((end - a) / (u_step * float(u_pieces)) + 1.0) / float(BATCH)) + 1.0;
    float piece = u_step * (batches * float(BATCH) - 1.0);
    a += piece * float(place.y - u_first_piece);
    end = min(end, a + piece + 0.5 * u_step);
    // What lies before the first sample belongs to the patch, a finer ring or another piece.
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
