flat in vec4 v_id;

out vec4 colour;

void main() {
    colour = v_id;
}
