// One point sprite over each square of the picture that needs a march, or else over each that is to be filled. Four
// squares with one verdict share a sprite. The viewport is one square larger than all of them: a sprite that is not wanted
// goes there, beyond the target, which costs a software rasteriser far less than to clip it.

uniform sampler2D u_verdicts;
uniform bool u_marched;
// Whether the squares to be marched are those of OPEN_DOUBT.
uniform bool u_open;
uniform float u_square;

// As sunlight.fragment.glsl would write it.
out vec4 v_fill;

void main() {
    ivec2 count = textureSize(u_verdicts, 0);
    int row = int((float(gl_VertexID) + 0.5) / float(count.x));
    ivec2 square = ivec2(gl_VertexID - row * count.x, row);
    vec4 group;
    for (int i = 0; i < 4; i++) group[i] = texelFetch(u_verdicts, square ^ ivec2(i & 1, i >> 1), 0).r;
    bool merged = group == group.xxxx;
    uint verdict = uint(255.0 * group.x + 0.5);
    v_fill = vec4(verdict == ALL_SUN, 0.0, 0.0, verdict != UNSEEN);
    bool own = u_marched ? verdict == (u_open ? OPEN_DOUBT : IN_DOUBT) : verdict != IN_DOUBT && verdict != OPEN_DOUBT;
    bool wanted = own && (!merged || ((square.x | square.y) & 1) == 0);

    float side = merged ? 2.0 : 1.0;
    gl_PointSize = wanted ? side * u_square : 1.0;
    vec2 centre = wanted ? vec2(square) + 0.5 * side : vec2(count) + 0.5;
    gl_Position = vec4(2.0 * centre / vec2(count + 1) - 1.0, 0.0, 1.0);
}
