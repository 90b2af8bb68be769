// Adds one sun's ticks to a running sum wherever its centre shows. Alpha says whether the ground is known.

uniform sampler2D u_sum;
uniform bool u_starts_sum;
uniform uint u_ticks;

out vec4 colour;

void main() {
    vec2 at = pixelPlace();
    float ground = heightAt(toRing(at));
    uint sum = u_starts_sum ? 0u : fromBytes(texelFetch(u_sum, ivec2(gl_FragCoord.xy), 0).rgb);
    if (sunClearance(at, max(ground, LOWEST_GROUND)) > 0.0) sum += uint(float(u_ticks) * throughOverhead(at, ground) + 0.5);
    colour = isGround(ground) ? vec4(toBytes(sum), 1.0) : vec4(0.0);
}
