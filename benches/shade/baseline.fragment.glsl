// The classic loop: step one texel at a time toward the sun over one stitched texture, until the ray hits ground,
// rises above the highest point or leaves the texture. The earth is flat and the edge is hard.

uniform sampler2D u_heights;
uniform vec2 u_origin;
uniform vec2 u_texel;
uniform vec2 u_stride;
uniform float u_climb;
uniform float u_highest;

out vec4 colour;

void main() {
    vec2 uv = u_origin + gl_FragCoord.xy * u_texel;
    float ray = textureLod(u_heights, uv, 0.0).r;
    float lit = 1.0;
    for (;;) {
        uv += u_stride;
        ray += u_climb;
        if (ray > u_highest || any(greaterThan(abs(uv - 0.5), vec2(0.5)))) break;
        if (textureLod(u_heights, uv, 0.0).r > ray) {
            lit = 0.0;
            break;
        }
    }
    colour = vec4(lit, 0.0, 0.0, 1.0);
}
