// The best occluders within each cell (x is the line, y the cell). The lowest bit says whether the ground there
// climbs nearly as fast as the sun's rays: where it does not, pixels have nothing to march for.

// The ground between two lines may be steeper than on either.
const float STEEP_SHARE = 0.7;

out uvec4 result;

void main() {
    vec2 at = onLine(floor(gl_FragCoord.y) * float(CELL_LENGTH) - u_half_grid.x, floor(gl_FragCoord.x) - u_half_grid.y);
    Search search = searchFrom(at);
    vec2 uv = toRing(at);
    vec2 stride = u_ring_axes * heading(at);
    float metres = stepLength(at);

    float previous = heightAt(uv - stride);
    float climb = NO_GROUND;
    for (int i = 0; i < CELL_LENGTH; i++) {
        float height = heightAt(uv + float(i) * stride);
        consider(search, vec2(height, search.metres + float(i) * metres).xyxy);
        climb = max(climb, height - previous);
        previous = height;
    }
    float rays = search.slopes.x * metres;
    result = floatBitsToUint(search.best);
    result.w = result.w & ~1u | uint(climb > min(rays, STEEP_SHARE * rays));
}
