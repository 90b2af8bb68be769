// The ceiling: the best occluders beyond each cell (x is the line, y the cell), and the verdicts on its stretches.

uniform usampler2D u_cells;
uniform usampler2D u_carried;

out uvec2 result;

uint settled(uint verdict, bool open, bool buried) {
    return verdict == HAS_VOID ? 0u : buried ? ALL_SHADE : verdict == GENTLE && open ? ALL_SUN : verdict;
}

void main() {
    int line = int(gl_FragCoord.x), cell = int(gl_FragCoord.y);
    int group = int(uint(cell) / uint(GROUP_CELLS)), place = cell - group * GROUP_CELLS;
    uvec4 words = texelFetch(u_cells, groupTexel(line, group), 0);
    uvec2 ownAndNext = place < 2 ? (place == 0 ? words.xy : words.yz) : (place == 2 ? words.zw : uvec2(words.w, 0u));

    vec2 at = onLine(float(cell * CELL_LENGTH) - u_half_grid.x, float(line) - u_half_grid.y);
    float metres = stepLength(at), first = float(place * CELL_LENGTH);
    vec2 own = unpackCell(ownAndNext.x), next = unpackCell(ownAndNext.y);
    beginSearch(at);
    next.y = max(next.y - first, float(CELL_LENGTH + 1));
    consider(next.x, searchMetres + next.y * metres, (ownAndNext.y & VERDICT) == GENTLE);
    consider(occludersAt(u_carried, ivec2(line, group)));
    searchBest.zw = searchBest.z < u_levels.x ? searchBest.xy : searchBest.zw;
    vec2 distances = searchBest.yw - searchMetres;

    // Gentle ground is in the sun if no higher shadow comes from beyond the group's very next sample, and the sun is up
    // as seen from any height in the patch.
    bool open = distances.x < (float(GROUP_LENGTH) + 1.5 - first) * metres && searchSlopes.x > REFRACTION_SPREAD;
    bool buried = searchCeiling.y - shadeMargin(distances.y) > own.x - dropOver(vec2(own.y - first) * metres).y;
    result = uvec2(
        packOccluder(searchBest.x, distances.x, searchSun()) | settled(ownAndNext.x & VERDICT, open, buried),
        packOccluder(searchBest.z, distances.y, searchSun()) | settled(ownAndNext.x >> 2 & VERDICT, open, buried)
    );
}
