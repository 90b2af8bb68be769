// The three steps of the running maximum along each line, from the sunward end. A block is BLOCK_CELLS cells.
//   GATHER  each block's own best occluders
//   CARRY   the best beyond each block
//   SPREAD  the best beyond each cell: the ceiling. Its flags are STEEP, ALL_SUN and ALL_SHADE

uniform usampler2D u_items;
uniform usampler2D u_beyond;
// Items farther off than this many cannot shade.
uniform int u_reach;

out uvec4 result;

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy);
    float v = float(texel.x) - u_half_grid.y;
    int lastCell = int((lineExit(v, 0.0) + u_half_grid.x) / float(CELL_LENGTH));
#if defined(GATHER)
    int cell = texel.y * BLOCK_CELLS;
    int first = cell;
    int last = min(cell + BLOCK_CELLS - 1, lastCell);
#elif defined(CARRY)
    int cell = (texel.y + 1) * BLOCK_CELLS;
    int first = texel.y + 1;
    int last = min(texel.y + u_reach, lastCell / BLOCK_CELLS);
#else
    int cell = texel.y + 1;
    int first = cell;
    int last = min(min(texel.y + u_reach, texel.y | (BLOCK_CELLS - 1)), lastCell);
#endif

    Search search = searchFrom(onLine(float(cell * CELL_LENGTH) - u_half_grid.x, v));
#if defined(CARRY)
    consider(search, occludersAt(u_beyond, folded(texel.x)));
#elif defined(SPREAD)
    consider(search, occludersAt(u_beyond, ivec2(texel.x, texel.y / BLOCK_CELLS)));
#endif
    for (int item = first; item <= last; item++) {
        consider(search, occludersAt(u_items, ivec2(texel.x, item)));
    }

    result = floatBitsToUint(search.best);
#ifdef SPREAD
    uvec2 own = texelFetch(u_items, texel, 0).zw;
    uint next = texelFetch(u_items, texel + ivec2(0, 1), 0).w;
    // Gentle ground lies in the sun if the highest shadow from beyond is that of the very next sample.
    float texelLength = 0.5 * u_metres_per_texel;
    bool open = search.best.y - search.metres < texelLength && search.slopes.x > 0.002 && texel.y < lastCell;
    bool sunny = open && (own.y & STEEP | next & STEEP_START) == 0u;
    // The margin is for peaks between samples, and for the refraction of another height.
    vec2 top = uintBitsToFloat(own);
    float margin = texelLength + 0.002 * (search.best.w - search.metres);
    bool shady = search.ceiling.y - margin > top.x + (search.metres - top.y) * search.slopes.y;
    uint verdict = (own.y & WHOLE) == 0u ? 0u : uint(sunny) * ALL_SUN | uint(shady) * ALL_SHADE;
    result.w = result.w & ~FLAGS | own.y & STEEP | verdict;
#endif
}
