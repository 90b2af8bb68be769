// The three steps of the running maximum along each line, from the sunward end. A block is BLOCK_CELLS cells.
//   GATHER  each block's own best occluders
//   CARRY   the best beyond each block
//   SPREAD  the best beyond each cell: the ceiling. It keeps the cell's own steepness bit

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
    result.w = result.w & ~1u | texelFetch(u_items, texel, 0).w & 1u;
#endif
}
