// Light with form, as a premultiplied colour over the map or over our own RELIEF.

// From 0, which is plain shade, to 1.
uniform float u_form;

#ifdef HAZE
// How much haze there is, from 0 to 1.
uniform float u_haze;

vec4 withHaze(vec4 ground) {
    float square = dot(v_away, v_away) + 1e-9;
    float perLength = inversesqrt(square);
    float depth = 0.7 * square + 0.3 * square * perLength;
    float share = depth / (1.0 + depth);
    return mix(ground, vec4(hazeColour(v_away * perLength, share), 1.0), u_haze * share);
}
#endif

vec4 withForm(vec4 relief, vec4 shadeColour, float sunShare, vec3 toLight, vec3 tint) {
    vec2 lean = 2.0 * relief.xy - 1.0;
    float upright = sqrt(max(1.0 - dot(lean, lean), 0.0));
    float facing = clamp(dot(vec3(lean, upright), toLight), 0.0, 1.3);
    vec3 light = v_grazing + v_facing * facing * (1.3 - 0.3 * facing);
    // A high light falls on all slopes alike, so steep ground, hollows and eastern flanks are then drawn darker.
    // A sunny street between walls must still not pass for shade.
    float form = max(0.25 * (upright - 1.0) - 0.18 * lean.x + 0.36 * (relief.w - 0.5), -0.2);
    light *= 1.0 + smoothstep(0.7, 0.92, toLight.z) * form;
    // Steep ground and hollows see less of the sky. Its light leans to the north-west, as on printed maps.
    float sky = v_ambient * clamp(0.1 + 0.42 * upright + 0.24 * (lean.y - lean.x) + 0.55 * relief.w, 0.25, 0.98);
#ifdef RELIEF
    vec3 shade = shadeColour.rgb + tint * vec3(0.92, 1.0, 1.14) * (sky * (1.0 - shadeColour.a));
    return vec4(mix(shade, tint * light, sunShare), 1.0);
#else
    // On a white map this multiplies by the light, and on a dark one it glows.
    float kept = min(min(light.r, light.b), 1.0);
    vec4 lit = vec4(0.85 * (light - kept), 1.0 - kept) * u_form;
    vec4 shade = vec4(shadeColour.rgb, 1.0 - (1.0 - shadeColour.a) * mix(1.0, sky, u_form));
    return mix(shade, lit, sunShare);
#endif
}
