// Known ground that is all in shade, as sunlight.fragment.glsl would write it.

out vec4 colour;

void main() {
    colour = vec4(0.0, 0.0, 0.0, 1.0);
}
