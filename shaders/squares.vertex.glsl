// One point sprite over each square of the picture that has a certain verdict.

uniform sampler2D u_verdicts;
uniform int u_verdict;
uniform float u_square;

void main() {
    ivec2 count = textureSize(u_verdicts, 0);
    int row = int((float(gl_VertexID) + 0.5) / float(count.x));
    ivec2 square = ivec2(gl_VertexID - row * count.x, row);
    bool wanted = int(255.0 * texelFetch(u_verdicts, square, 0).r + 0.5) == u_verdict;
    gl_PointSize = u_square;
    gl_Position = vec4(wanted ? (2.0 * vec2(square) + 1.0) / vec2(count) - 1.0 : vec2(4.0), 0.0, 1.0);
}
