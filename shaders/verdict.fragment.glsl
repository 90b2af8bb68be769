// For each square of the picture, in red: UNSEEN, or the verdict that all half segments under it share, or IN_DOUBT.

uniform usampler2D u_ceiling;
uniform float u_lead;
uniform float u_square;
uniform vec2 u_picture_size;
// As `Shown` in src/render/squares.rs.
uniform vec3 u_left_side;
uniform vec3 u_right_side;
uniform vec4 u_hidden;

out vec4 colour;

// A picture is filtered, so a pixel beside one that shows counts too.
bool isShown(vec2 pixel, vec2 half_) {
    vec3 at = vec3(2.0 * pixel / u_picture_size - 1.0, 1.0);
    vec2 reach = 2.0 * (half_ + 1.5) / u_picture_size;
    float left = dot(u_left_side, at) + dot(abs(u_left_side.xy), reach);
    float right = dot(u_right_side, at) + dot(abs(u_right_side.xy), reach);
    bool hidden = all(greaterThanEqual(at.xy - reach, u_hidden.xy)) && all(lessThanEqual(at.xy + reach, u_hidden.zw));
    return min(left, right) > 0.0 && !hidden;
}

uint verdictOn(vec2 pixel, vec2 half_) {
    vec2 middle = u_picture_origin + u_picture_axes * pixel;

    // From pixels to texels along the lines and across them, and back.
    mat2 toLines = mat2(1.0, -heading(middle).y, 0.0, 1.0) * u_picture_axes;
    mat2 toPixels = inverse(toLines);
    vec2 reach = mat2(abs(toLines[0]), abs(toLines[1])) * half_;
    // A line serves the pixels within one texel of it. They lie between the square's two pairs of sides.
    vec2 perPixel = 1.0 / max(abs(toPixels[0]), 1e-4);
    vec2 room = (half_ + abs(toPixels[1])) * perPixel;
    vec2 shear = -toPixels[1] * sign(toPixels[0]) * perPixel;
    float centre = lineThrough(middle) + u_half_grid.y, along = middle.x + u_half_grid.x;

    // A bit for each verdict that was met.
    uint met = 0u;
    float line = floor(centre - reach.y);
    do {
        vec2 near = shear * (line - centre) - room, far = near + 2.0 * room;
        int from = int((along + max(max(near.x, near.y), -reach.x)) / float(HALF_SEGMENT));
        int to = int((along + min(min(far.x, far.y), reach.x) + u_lead - 0.5) / float(HALF_SEGMENT));
        int part = from & ~1;
        do {
            uvec2 bits = uvec2(1u) << (texelFetch(u_ceiling, ivec2(line, part >> 1), 0).xy & VERDICT_BITS);
            met |= (part >= from ? bits.x : 0u) | (part < to ? bits.y : 0u);
            part += 2;
        } while (part <= to);
    } while (++line < centre + reach.y + 1.0 && (met == 1u << ALL_SHADE || met == 1u << ALL_SUN || met == 0u));

#ifdef COVERED
    bool sunny = false;
#else
    bool sunny = met == 1u << ALL_SUN;
#endif
    if (met == 1u << ALL_SHADE) return ALL_SHADE;
#ifdef OVERHEAD
    bool open = isOpenOverhead(middle, mat2(abs(u_picture_axes[0]), abs(u_picture_axes[1])) * half_);
    return !open ? IN_DOUBT : sunny ? ALL_SUN : OPEN_DOUBT;
#else
    return sunny ? ALL_SUN : IN_DOUBT;
#endif
}

void main() {
    vec2 first = min(floor(gl_FragCoord.xy) * u_square + 0.5, u_picture_size - 0.5);
    vec2 half_ = 0.5 * (min(first + u_square - 1.0, u_picture_size - 0.5) - first);
    uint verdict = UNSEEN;
    if (isShown(first + half_, half_)) verdict = verdictOn(first + half_, half_);
    colour = vec4(verdict, 0.0, 0.0, 0.0) / 255.0;
}
