// Colours the faces by their sunlight or their HOURS, and gives each its depth among the map's own things.

uniform usampler2D u_faces;
uniform sampler2D u_picture;
uniform sampler2D u_paints;
// The shade's colour, premultiplied.
uniform vec4 u_colour;
// East, north and up.
uniform vec3 u_sun;
uniform mat4 u_matrix;
uniform vec2 u_rise;
// Metres in a pixel, for each unit of clip space's w.
uniform float u_pixel_metres;
// A place that is marked with a dot, as `packFace` has it; the metres in a Mercator unit; the dot's radius in pixels.
uniform vec3 u_spot;
uniform float u_unit_metres;
uniform float u_spot_radius;

#ifdef HOURS
uniform float u_scale;
uniform sampler2D u_ramp;
#endif

in vec2 v_uv;

out vec4 colour;

// Whether a neighbouring pixel shows another thing, or a face that is turned by more than about 12 degrees.
bool isEdge(uvec4 face, ivec2 pixel) {
    uvec4 other = texelFetch(u_faces, pixel, 0);
    ivec2 turn = abs(ivec2(face.w & 255u, face.w >> 8 & 255u) - ivec2(other.w & 255u, other.w >> 8 & 255u));
    return ((face.z ^ other.z) & 15u) != 0u || turn.x + turn.y > 24;
}

// Light that grazes a wall draws each step of the heights out into a streak. This is its mean over the face nearby.
float grazingLight(uvec4 face, ivec2 pixel, ivec2 size) {
    vec2 sum = vec2(0.0);
    for (int tap = 0; tap < 15; tap++) {
        ivec2 other = clamp(pixel + ivec2(tap % 5 - 2, tap / 5 - 1) * ivec2(1, 2), ivec2(0), size - 1);
        if (!isEdge(face, other)) sum += vec2(texelFetch(u_picture, other, 0).r, 1.0);
    }
    return sum.x / sum.y;
}

void main() {
    ivec2 size = textureSize(u_faces, 0);
    ivec2 pixel = ivec2(v_uv * vec2(size));
    uvec4 face = texelFetch(u_faces, pixel, 0);
    if (paintOf(face) == 0u) discard;

    vec3 normal = normalOf(face);
    vec3 place = uintBitsToFloat(face.xyz);
    float above = aboveFoot(face);
    vec4 clip = u_matrix * vec4(place.xy, dot(u_rise, vec2(place.z - above, above)), 1.0);
    gl_FragDepth = gl_DepthRange.near + gl_DepthRange.diff * (0.5 + 0.5 * clip.z / clip.w);

    // Walls differ by their bearing even in shade, and darken toward the street.
    float sky = 0.84 + 0.08 * normal.z + 0.05 * (normal.x - 0.6 * normal.y) - 0.1 * max(1.0 - above / 5.0, 0.0) * (1.0 - normal.z);
    // Outlines fade where a house is only a few pixels wide.
    bool edge = kindOf(face) != CROWN && (isEdge(face, min(pixel + ivec2(1, 0), size - 1)) || isEdge(face, max(pixel - ivec2(0, 1), 0)));
    float ink = edge ? 1.0 - 0.26 / (1.0 + 0.5 * clip.w * u_pixel_metres) : 1.0;
    vec4 picture = texelFetch(u_picture, pixel, 0);
    vec3 tint = texelFetch(u_paints, ivec2(paintOf(face), 0), 0).rgb;
#ifdef HOURS
    float along = min(float(fromBytes(picture.rgb)) * u_scale, 1.0);
    float stops = float(textureSize(u_ramp, 0).x);
    vec3 hours = texture(u_ramp, vec2((0.5 + along * (stops - 1.0)) / stops, 0.5)).rgb;
    colour = vec4(mix(tint * sky, hours, kindOf(face) == CROWN ? 0.0 : u_colour.a) * ink, 1.0);
#else
    float facing = dot(normal, u_sun);
    if (normal.z < 0.2 && facing > -0.05 && facing < 0.25) picture.r = grazingLight(face, pixel, size);
    float lit = picture.r * (kindOf(face) == CROWN ? smoothstep(-0.5, 0.5, facing) : smoothstep(-0.05, 0.08, facing));
    vec3 light = mix(vec3(1.25, 0.9, 0.45), vec3(1.0, 0.96, 0.84), smoothstep(0.0, 0.4, u_sun.z));
    vec3 surface = min(tint * (sky + lit * light * (0.05 + 0.17 * max(facing, 0.0))), 1.0) * ink;
    colour = vec4(surface * (1.0 - u_colour.a * (1.0 - lit)) + u_colour.rgb * (1.0 - lit), 1.0);
#endif
    float beyond = length((place - u_spot) * vec3(u_unit_metres, u_unit_metres, 1.0)) / (clip.w * u_pixel_metres) - u_spot_radius;
    if (u_spot_radius > 0.0 && beyond < 1.0) {
        vec3 dot_ = texelFetch(u_paints, ivec2(textureSize(u_paints, 0).x - 1, 0), 0).rgb;
        colour.rgb = mix(mix(dot_, vec3(1.0), clamp(beyond + 0.3 * u_spot_radius, 0.0, 1.0)), colour.rgb, max(beyond, 0.0));
    }
}
