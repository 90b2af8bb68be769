// The four segments of each group, from its sunward end. Sample 0 belongs to the group behind, and only ends half a segment.

// The ground between two lines may be steeper than on either.
const float STEEP_SHARE = 0.9;

out uvec4 result;

void main() {
    ivec2 place = lineAndGroup(ivec2(gl_FragCoord.xy));
    float sample_ = float(GROUP_LENGTH);
    vec2 middle = onLine(groupStart(place.y) + 0.5 * sample_, float(place.x) - u_half_grid.y);
    vec2 stride = u_ring_axes * heading(middle);
    vec2 uv = toRing(middle) - 0.5 * sample_ * stride;
    float metres = stepLength(middle);
    beginSearch(middle);

    // Two shadows run down the line: the sun's own, and that of a lower sun, which gentle ground has to clear.
    float height = heightAt(uv + sample_ * stride);
    vec2 ceiling = vec2(height), depth = vec2(0.0), best;
    result = uvec4(0u);
    do {
        float curvature = (sample_ - float(HALF_SEGMENT + GROUP_LENGTH / 2)) * metres * (1.0 / OPTICAL_RADIUS);
        float lower = searchSlopes.x + curvature;
        vec2 sinking = metres * vec2(searchSun() + curvature, min(lower, STEEP_SHARE * lower));
        uint kinds = 0u;
        for (int half_ = 0; half_ < 2; half_++) {
            float shallowest = depth.x, deepest = depth.y, lowest = height;
            for (int i = 0; i < HALF_SEGMENT; i++) {
                best = depth.x <= 0.0 ? vec2(height, sample_) : best;
                height = heightAt(uv + --sample_ * stride);
                ceiling -= sinking;
                depth = ceiling - height;
                ceiling = max(ceiling, height);
                shallowest = min(shallowest, depth.x);
                deepest = max(deepest, depth.y);
                lowest = min(lowest, height);
            }
            float distance = (best.y - sample_) * metres;
            bool shady = shallowest - distance * (searchSlopes.y - searchSun()) > shadeMargin(distance);
            uint kind = shady ? SHADED_GROUND : deepest <= 0.0 ? GENTLE_GROUND : ROUGH_GROUND;
            kinds = kinds << 2 | (isGround(lowest) ? kind : VOID_GROUND);
        }
        result = uvec4(packSegment(best, kinds), result.xyz);
    } while (sample_ > 0.0);
}
