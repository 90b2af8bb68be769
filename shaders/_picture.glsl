// From a picture's pixels to the pass's frame. Row 0 is the picture's top.

uniform vec2 u_picture_origin;
uniform mat2 u_picture_axes;

vec2 pixelPlace() {
    return u_picture_origin + u_picture_axes * gl_FragCoord.xy;
}
