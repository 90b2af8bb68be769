// Red is the share of the sun's disc that shows; alpha says whether the ground is known.

out vec4 colour;

void main() {
    vec2 at = pixelPlace();
    float ground = heightAt(toRing(at));
    float share = discShare(sunClearance(at, max(ground, LOWEST_GROUND)));
    if (share > 0.0) share *= throughOverhead(at, ground);
    colour = isGround(ground) ? vec4(share, 0.0, 0.0, 1.0) : vec4(0.0);
}
