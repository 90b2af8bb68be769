// A picture's rectangle, as a mesh of u_divisions squared quads.

uniform int u_divisions;
// With three divisions the middle quad is left out. It lies just within these corners of a finer picture.
uniform vec4 u_hidden;
uniform vec2 u_area_centre;
uniform mat2 u_area_axes;
// From this picture to the next finer one, both running from -1 to 1.
uniform vec2 u_finer_origin;
uniform mat2 u_finer_axes;
// Earth-fixed, turned so that the camera's origin has longitude 0.
uniform vec3 u_sun;

out vec2 v_uv;
out vec2 v_finer;
// Negative behind the globe, and beyond the map's northern or southern edge.
out vec3 v_shown;
out vec3 v_sun;

#ifdef FORM
// The sun itself, as `u_sun`, which may be the moon.
uniform vec3 u_daylight;
// The share of the moon that is lit, or -1 if the light is the sun's.
uniform float u_moonlight;

out vec3 v_grazing;
out vec3 v_facing;
out float v_ambient;

// Sets the colours of `_form.glsl`, from the sines of the light's and the sun's altitude.
void colourLight(float light, float day) {
    float low = smoothstep(-0.02, 0.16, light);
    float high = smoothstep(0.08, 0.42, light);
    v_ambient = mix(0.3, 1.0, smoothstep(-0.2, 0.16, day));
    vec3 grazing = mix(mix(vec3(0.72, 0.5, 0.48), vec3(0.72, 0.6, 0.53), low), vec3(0.62, 0.62, 0.65), high);
    vec3 full = mix(mix(vec3(1.12, 0.66, 0.38), vec3(1.08, 0.88, 0.6), low), vec3(1.02, 1.0, 0.94), high);
    if (u_moonlight >= 0.0) {
        grazing = mix(vec3(0.3, 0.36, 0.5), vec3(0.62, 0.66, 0.74), smoothstep(-0.2, 0.16, day));
        full = grazing + vec3(0.42, 0.42, 0.38) * (0.3 + 0.7 * u_moonlight);
    }
    v_grazing = grazing;
    v_facing = full - grazing;
    // Eyes adapt to a low light, so slopes are measured against level ground.
    v_sun /= 0.36 + 0.64 * max(light, 0.0);
}
#endif

#ifdef HAZE
// From the camera's origin to the eye, and from Mercator units to those of `v_away`.
uniform vec2 u_haze_eye;
uniform vec2 u_haze_scale;

out vec2 v_away;
#endif

void main() {
    int quad = gl_VertexID / 6;
    int corner = gl_VertexID % 3 + gl_VertexID / 3 % 2;
    if (u_divisions == 3 && quad == 4) corner = 0;
    ivec2 node = ivec2(quad % u_divisions + (corner & 1), quad / u_divisions + (corner >> 1));
    vec2 local = vec2(2 * node) / float(u_divisions) - 1.0;
    if (u_divisions == 3) {
        vec2 inner = mix(u_hidden.xy, u_hidden.zw, 0.5 + 0.49 * sign(local));
        local = mix(local, clamp(inner, -1.0, 1.0), lessThan(abs(local), vec2(0.5)));
    }
    v_uv = 0.5 + 0.5 * local;
    vec2 offset = u_area_centre + u_area_axes * local;
    vec2 place = radiansAt(offset);

    float facing;
    gl_Position = project(offset, 0.0, facing);
    // The map sets the depth of a layer; the near and far planes must not cut it.
    gl_Position.z = 0.0;
    v_finer = u_finer_origin + u_finer_axes * local;
    v_shown = vec3(facing, PI - place.y, PI + place.y);
    place.y = clamp(place.y, -PI, PI);
    v_sun = localDirection(u_sun, place);
#ifdef FORM
    colourLight(v_sun.z, localDirection(u_daylight, place).z);
#endif
#ifdef HAZE
    v_away = (offset - u_haze_eye) * u_haze_scale;
#endif
}
