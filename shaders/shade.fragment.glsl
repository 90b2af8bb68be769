// Known ground without sun, as sunlight.fragment.glsl writes it.

out vec4 colour;

void main() {
    colour = vec4(0.0, 0.0, 0.0, 1.0);
}
