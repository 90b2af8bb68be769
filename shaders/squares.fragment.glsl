// A square of one colour.

in vec4 v_fill;

out vec4 colour;

void main() {
    colour = v_fill;
}
