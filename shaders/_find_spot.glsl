// Finds the values of `_spot.glsl`.

uniform vec2 u_area_centre;
uniform mat2 u_area_axes;
// From this picture to the next finer one, both running from -1 to 1.
uniform vec2 u_finer_origin;
uniform mat2 u_finer_axes;
// Earth-fixed, turned so that the camera's origin has longitude 0.
uniform vec3 u_sun;

#ifdef FORM
// The sun itself, as `u_sun`, which may be the moon.
uniform vec3 u_daylight;
// The share of the moon that is lit, or -1 if the light is the sun's.
uniform float u_moonlight;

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
#endif

// From the picture's own coordinates to Mercator units from the camera's origin.
vec2 offsetAt(vec2 local) {
    return u_area_centre + u_area_axes * local;
}

vec2 finerAt(vec2 local) {
    return u_finer_origin + u_finer_axes * local;
}

void findSpot(vec2 local, float facing) {
    vec2 place = radiansAt(offsetAt(local));
    v_uv = 0.5 + 0.5 * local;
    v_finer = finerAt(local);
    v_shown = vec3(facing, PI - place.y, PI + place.y);
    place.y = clamp(place.y, -PI, PI);
    v_sun = localDirection(u_sun, place);
#ifdef FORM
    colourLight(v_sun.z, localDirection(u_daylight, place).z);
#endif
#ifdef HAZE
    v_away = (offsetAt(local) - u_haze_eye) * u_haze_scale;
#endif
}
