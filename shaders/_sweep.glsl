// Lines toward the sun, in the frame of src/sweep/lines.rs, and the occluders found on them.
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

const float NO_GROUND = -20000.0;

// A pixel marches at least so many texels past its first step: nearer than that, a neighbouring line is no stand-in.
const float NEAR = 1.5;

vec2 onLine(float a, float v) {
    return vec2(a, v * (1.0 + u_bend.x * a) + u_bend.y * a * a);
}

float lineThrough(vec2 at) {
    return (at.y - u_bend.y * at.x * at.x) / (1.0 + u_bend.x * at.x);
}

float cellAt(float a) {
    return floor((a + u_half_grid.x) * (1.0 / float(CELL_LENGTH)));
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

// A search for the occluders that throw their shadows highest above one place.
struct Search {
    float metres;
    vec2 slopes;
    vec2 ceiling;
    vec4 best;
};

Search searchFrom(vec2 at) {
    float metres = sunward(at);
    float sun = sunSlope(altitudeAt(metres), u_middle_height);
    vec2 slopes = sun + vec2(-u_spread, u_spread) * (1.0 + sun * sun);
    return Search(metres, slopes, vec2(NO_GROUND), vec4(NO_GROUND, metres, NO_GROUND, metres));
}

void consider(inout Search search, vec4 occluders) {
    vec2 distance = occluders.yw - search.metres;
    vec2 ceiling = occluders.xz - distance * (search.slopes + distance * (0.5 / OPTICAL_RADIUS));
    search.best = mix(search.best, occluders, greaterThan(ceiling, search.ceiling).xxyy);
    search.ceiling = max(search.ceiling, ceiling);
}

// Targets are integer textures, which every WebGL2 device can draw to.
vec4 occludersAt(usampler2D grid, ivec2 texel) {
    return uintBitsToFloat(texelFetch(grid, texel, 0));
}

// One value a line is folded into rows, so that the rasteriser has blocks of pixels to work on.
ivec2 folded(int line) {
    return ivec2(line % FOLD, line / FOLD);
}
