// The ceiling: the best occluders beyond each segment (x is the line, y the segment), and the verdicts on its halves.

uniform usampler2D u_segments;
uniform usampler2D u_carried;

out uvec2 result;

// `open` and `buried` say whether shadows from farther along the line miss the ground, or cover all of it. A void has no
// verdict, so that its pixels are marched and come out unknown.
uint verdictOn(uint kind, bool open, bool buried) {
    uint unshaded = kind != GENTLE_GROUND ? IN_DOUBT : open ? ALL_SUN : GENTLE;
    return kind == VOID_GROUND ? IN_DOUBT : buried || kind == SHADED_GROUND ? ALL_SHADE : unshaded;
}

void main() {
    int line = int(gl_FragCoord.x), segment = int(gl_FragCoord.y);
    int group = int(uint(segment) / uint(GROUP_SEGMENTS)), place = segment - group * GROUP_SEGMENTS;
    uvec4 words = texelFetch(u_segments, groupTexel(line, group), 0);
    uvec2 ownAndNext = place < 2 ? (place == 0 ? words.xy : words.yz) : (place == 2 ? words.zw : uvec2(words.w, 0u));

    vec2 at = onLine(float(segment * SEGMENT_LENGTH) - u_half_grid.x, float(line) - u_half_grid.y);
    float metres = stepLength(at), first = float(place * SEGMENT_LENGTH);
    vec2 own = unpackSegment(ownAndNext.x), next = unpackSegment(ownAndNext.y);
    beginSearch(at);
    next.y = max(next.y - first, float(SEGMENT_LENGTH + 1));
    consider(next.x, searchMetres + next.y * metres, (ownAndNext.y & KIND_BITS) == GENTLE_GROUND);
    consider(occludersAt(u_carried, ivec2(line, group)));
    searchBest.zw = searchBest.z < u_levels.x ? searchBest.xy : searchBest.zw;
    vec2 distances = searchBest.yw - searchMetres;

    // Gentle ground is in the sun if no higher shadow comes from beyond the group's very next sample, and the sun is up
    // as seen from any height in the patch.
    bool open = distances.x < (float(GROUP_LENGTH) + 1.5 - first) * metres && searchSlopes.x > REFRACTION_SPREAD;
    bool buried = searchCeiling.y - shadeMargin(distances.y) > own.x - dropOver(vec2(own.y - first) * metres).y;
    result = uvec2(
        packOccluder(searchBest.x, distances.x, searchSun()) | verdictOn(ownAndNext.x & KIND_BITS, open, buried),
        packOccluder(searchBest.z, distances.y, searchSun()) | verdictOn(ownAndNext.x >> 2 & KIND_BITS, open, buried)
    );
}
