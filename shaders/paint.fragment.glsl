// Colours a picture of sunlight or of HOURS, plain or with FORM, over the map or over our own RELIEF. The result is
// premultiplied.

uniform sampler2D u_picture;
uniform vec4 u_colour;
uniform float u_hatch_size;
uniform sampler2D u_relief;

out vec4 colour;

#ifdef HOURS
// From ticks to the ramp's 0 to 1.
uniform float u_scale;
uniform sampler2D u_ramp;
#endif

#ifdef RAISED
// The map's depth buffer, once it has drawn its terrain.
uniform sampler2D u_depth;
// From a pixel's place in clip space, and its depth's share of the way from the far plane, to the picture.
uniform mat4 u_from_screen;

// A third of the way in the picture to the next row of pixels.
vec2 spread;

// Returns whether the pixel shows ground that this picture is the finest of.
bool findGround() {
    float nearness = (gl_DepthRange.far - texelFetch(u_depth, ivec2(gl_FragCoord.xy), 0).r) / gl_DepthRange.diff;
    vec4 ground = u_from_screen * vec4(2.0 * gl_FragCoord.xy / vec2(textureSize(u_depth, 0)) - 1.0, nearness, 1.0);
    vec2 local = ground.xy / ground.w;
    // Across a ridge the next pixel shows far other ground.
    vec2 most = 2.0 / vec2(textureSize(u_picture, 0));
    spread = clamp(dFdy(local) / 6.0, -most, most);
    bool isOwn = all(lessThanEqual(abs(local), vec2(1.0))) && any(greaterThanEqual(abs(finerAt(local)), vec2(1.0)));
    if (nearness <= 0.0 || !isOwn) return false;
    findSpot(local, 1.0);
    return true;
}

// Ground that is seen at a grazing angle has many texels to a pixel, and one sample of them would flicker.
vec4 valueIn(sampler2D picture) {
    return 0.5 * (texture(picture, v_uv - spread) + texture(picture, v_uv + spread));
}
#else
vec4 valueIn(sampler2D picture) {
    return texture(picture, v_uv);
}
#endif

#ifdef RELIEF
// Sea, lowland, upland, summit.
uniform mat4 u_tints;

vec3 tintAt(float level) {
    vec3 tint = mix(u_tints[1].rgb, u_tints[2].rgb, smoothstep(0.15, 0.42, level));
    tint = mix(tint, u_tints[3].rgb, smoothstep(0.42, 0.6, level));
    return mix(u_tints[0].rgb, tint, min(level * 85.0, 1.0));
}

vec3 ground(float sunShare) {
    vec4 relief = valueIn(u_relief);
    vec3 normal = vec3(2.0 * relief.xy - 1.0, 0.0);
    normal.z = sqrt(max(1.0 - dot(normal, normal), 0.0));
    vec3 tint = tintAt(relief.z);

    float sky = 0.5 + 0.36 * normal.z + 0.3 * (relief.w - 0.5) + 0.07 * (normal.y - normal.x);
    // Eyes adapt to a low sun, so the light is measured against that on level ground.
    float direct = max(dot(normal, v_sun), 0.0) / (max(v_sun.z, 0.0) + 0.4);
    vec3 light = mix(vec3(1.3, 0.86, 0.4), vec3(1.0, 0.97, 0.88), smoothstep(0.0, 0.4, v_sun.z));
    return min(tint * (sky + sunShare * light * (0.36 * min(direct, 1.1) + 0.08) - 0.14 * sunShare), 1.0);
}
#endif

void main() {
#ifdef RAISED
    if (!findGround()) discard;
#endif
#ifdef HOURS
    ivec2 size = textureSize(u_picture, 0);
    vec4 picture = texelFetch(u_picture, clamp(ivec2(v_uv * vec2(size)), ivec2(0), size - 1), 0);
    float along = min(float(fromBytes(picture.rgb)) * u_scale, 1.0);
    float stops = float(textureSize(u_ramp, 0).x);
    vec4 known = vec4(texture(u_ramp, vec2((0.5 + along * (stops - 1.0)) / stops, 0.5)).rgb, 1.0) * u_colour.a;
    float sunShare = 0.0;
#else
    vec4 picture = valueIn(u_picture);
    float sunShare = picture.r / max(picture.a, 1e-3);
    vec4 known = u_colour * (1.0 - sunShare);
#endif

    float stripe = step(0.75, fract((gl_FragCoord.x + gl_FragCoord.y) / u_hatch_size));
    vec4 unknown = vec4(0.45, 0.45, 0.47, 1.0) * (0.18 + 0.3 * stripe) * min(4.0 * u_colour.a, 1.0);
#if defined(FORM) && defined(RELIEF)
    vec4 relief = valueIn(u_relief);
    known = withForm(relief, u_colour, sunShare, v_sun, tintAt(relief.z));
#elif defined(FORM)
    known = withForm(valueIn(u_relief), u_colour, sunShare, v_sun, vec3(1.0));
#elif defined(RELIEF)
    known += vec4(ground(sunShare), 1.0) * (1.0 - known.a);
#endif

    bool shown = all(greaterThanEqual(v_shown, vec3(0.0))) && any(greaterThanEqual(abs(v_finer), vec2(1.0)));
    colour = mix(unknown, known, picture.a);
#ifdef HAZE
    colour = withHaze(colour);
#endif
    colour = shown ? colour : vec4(0.0);
}
