// Lines toward the sun, in the frame of src/render/sweep.rs, and the occluders found on them.
//
// A vec4 holds two occluders, each a height and its metres sunward: the one that casts the highest shadow of the
// disc's lower edge (xy) and of its upper edge (zw). Whoever reads them works out the true angle to each, so the
// sun and the refraction are still those of the reader's own place.

uniform vec2 u_bend;
uniform float u_metres_per_texel;
uniform float u_altitude;
uniform vec2 u_axis;
uniform vec2 u_half_size;
uniform vec2 u_half_grid;
uniform float u_spread;
uniform float u_middle_height;

// Below any ground, yet small enough to be interpolated between lines.
const float NO_GROUND = 2.0 * LOWEST_GROUND;

vec2 onLine(float a, float v) {
    return vec2(a, v * (1.0 + u_bend.x * a) + u_bend.y * a * a);
}

float lineThrough(vec2 at) {
    return (at.y - u_bend.y * at.x * at.x) / (1.0 + u_bend.x * at.x);
}

float segmentAt(float a) {
    return floor((a + u_half_grid.x) * (1.0 / float(SEGMENT_LENGTH)));
}

// One texel along the line through `at`.
vec2 heading(vec2 at) {
    return vec2(1.0, u_bend.x * at.y + 2.0 * u_bend.y * at.x);
}

float sunward(vec2 at) {
    return u_metres_per_texel * (at.x * (1.0 + 2.0 * u_bend.y * at.y) + 0.5 * u_bend.x * (at.y * at.y - at.x * at.x));
}

float stepLength(vec2 at) {
    return u_metres_per_texel * (1.0 + 2.0 * u_bend.y * at.y - u_bend.x * at.x);
}

float altitudeAt(float metres) {
    return u_altitude + metres * (1.0 / EARTH_RADIUS);
}

float lineExit(float v, float margin) {
    vec2 along = vec2(u_axis.x, -u_axis.y);
    vec2 room = u_half_size + margin - sign(along) * u_axis.yx * clamp(v, -u_half_grid.y, u_half_grid.y);
    vec2 exits = room / max(abs(along), 1e-6);
    return min(exits.x, exits.y);
}

// The search for the occluders that throw their shadows highest above one place. A shader makes one. These are no
// struct, since older Adreno GPUs keep a struct's members in 16 bits (KhronosGroup/WebGL, issue 3351).
// How far sunward the place lies, and the slopes of the disc's lower and upper edge.
float searchMetres;
vec2 searchSlopes;
// The running maximum for each edge, and the occluders that set it.
vec2 searchCeiling;
vec4 searchBest;

void beginSearch(vec2 at) {
    searchMetres = sunward(at);
    float sun = sunSlope(altitudeAt(searchMetres), u_middle_height);
    searchSlopes = sun + vec2(-u_spread, u_spread) * (1.0 + sun * sun);
    searchCeiling = vec2(NO_GROUND);
    searchBest = vec4(NO_GROUND, searchMetres, NO_GROUND, searchMetres);
}

float searchSun() {
    return 0.5 * (searchSlopes.x + searchSlopes.y);
}

// By how much each edge's shadow sinks: the distance times its slope, and the earth's drop.
vec2 dropOver(vec2 distance) {
    return distance * (searchSlopes + distance * (0.5 / OPTICAL_RADIUS));
}

void consider(vec4 occluders) {
    vec2 ceiling = occluders.xz - dropOver(occluders.yw - searchMetres);
    searchBest = mix(searchBest, occluders, greaterThan(ceiling, searchCeiling).xxyy);
    searchCeiling = max(searchCeiling, ceiling);
}

// Ground that lies under the shadow of the sample before it hides nothing more than that does. It still stands for the
// lower edge, beside the next line's occluder. The upper edge's place is kept for a crest within a farther one's penumbra.
void consider(float height, float metres, bool gentle) {
    consider(vec4(height, metres, gentle ? NO_GROUND : height, metres));
}

// Whether ground of some height could still better what was found, from so far sunward or farther.
bool isInReach(float height, float metres) {
    return searchSlopes.x <= 0.0 || height - (metres - searchMetres) * searchSlopes.x >= searchCeiling.x;
}

// Targets are integer textures, which every WebGL2 device can draw to.
vec4 occludersAt(usampler2D grid, ivec2 texel) {
    return uintBitsToFloat(texelFetch(grid, texel, 0));
}

// Two rows share each group's lines, so that the four pixels which a GPU shades together read neighbouring ground.
// Legs lie in the same way beyond the last group.
ivec2 groupTexel(int line, int group) {
    return ivec2(line >> 1, 2 * group + (line & 1));
}

// The line and the group of a texel.
ivec2 lineAndGroup(ivec2 texel) {
    return ivec2(2 * texel.x + (texel.y & 1), texel.y >> 1);
}
