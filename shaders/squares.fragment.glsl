// Known ground that is all in sun or all in shade, as sunlight.fragment.glsl would write it.

flat in float v_share;

out vec4 colour;

void main() {
    colour = vec4(v_share, 0.0, 0.0, 1.0);
}
