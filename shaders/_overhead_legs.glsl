// The four legs of a ray among crowns and raised solids, if there is anything OVERHEAD. Each leg has its own texture,
// coarser the farther it lies, and its own part of each vec4.

#ifdef OVERHEAD
uniform sampler2D u_leg_0;
uniform sampler2D u_leg_1;
uniform sampler2D u_leg_2;
uniform sampler2D u_leg_3;
// From the sun's frame to east and south; the frame's origin in a leg's texels; and those texels in one of the frame.
uniform mat2 u_leg_turn;
uniform vec4 u_leg_easts;
uniform vec4 u_leg_souths;
uniform vec4 u_leg_scales;
// Where a leg ends, in texels of the frame.
uniform vec4 u_leg_reaches;
// In metres above the sea: the highest that a leg can meet, and the patch's lowest ground.
uniform vec4 u_leg_tops;
uniform float u_lowest_eye;

vec2 toLeg(int leg, vec2 at) {
    return vec2(u_leg_easts[leg], u_leg_souths[leg]) + u_leg_scales[leg] * (u_leg_turn * at);
}

// A leg's texture wraps around.
float legValue(sampler2D values, vec2 texel) {
    vec2 size = vec2(textureSize(values, 0));
    return texelFetch(values, ivec2(fract(texel / size) * size), 0).r;
}

// The side of a cell of the overhead ceiling, in texels of the frame.
float overheadCell() {
    return OVERHEAD_CELL / u_leg_scales.x;
}
#endif
