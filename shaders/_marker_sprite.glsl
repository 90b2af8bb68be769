// What a marker's vertex tells its pixels. A GPU fetches each number anew for every pixel, so they are few.

uniform float u_pixel_ratio;
uniform bool u_sun_state;
uniform bool u_high_contrast;
uniform float u_halo;

// The bits of a style. The shape lies above them.
const uint IS_SHADED = 1u;
const uint IS_UNKNOWN = 2u;
const uint IS_SELECTED = 4u;
const uint IS_DOT = 8u;
const int SHAPE_SHIFT = 4;

const vec3 DARK = vec3(0.04, 0.05, 0.12);

// Dots come in crowds, where the faint pixels around each would cost more than they show.
float spriteSize(float radius, uint style) {
    float size = 2.0 * radius + ((style & IS_DOT) != 0u ? 0.0 : 1.0);
#ifdef SHAPES
    size = style >> SHAPE_SHIFT > 0u ? 2.0 * CORNER * radius + 2.0 : size;
#endif
    return size;
}
