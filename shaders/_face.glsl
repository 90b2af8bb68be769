// The face of a building or a tree that shows at a pixel, as four words:
//
//   x, y  Mercator units from the camera's origin
//   z     Metres above sea level. The lowest four bits tell neighbouring things apart
//   w     Bits 0-15 the normal, 16-19 the paint (0 where nothing shows), 20-21 the kind, 22-31 the height above the foot

// A wall of a model may stand under eaves, which in a courtyard the heights know only as a solid.
const uint MODEL = 1u;
const uint CROWN = 2u;
const uint UNDERSIDE = 3u;

const float STEPS_PER_METRE = 8.0;

// `traits` are the paint, the kind and the thing, from the lowest bit on. Normals are east, north and up.
uvec4 packFace(vec3 place, float above, vec3 normal, uint traits) {
    uvec2 folded = uvec2(normal.xy / dot(abs(normal), vec3(1.0)) * 127.0 + 127.5);
    uint look = traits & 63u | (normal.z < -0.2 ? UNDERSIDE << 4 : 0u);
    uvec3 bits = floatBitsToUint(place);
    uint steps = uint(clamp(above * STEPS_PER_METRE, 0.0, 1023.0));
    return uvec4(bits.xy, bits.z & ~15u | traits >> 6 & 15u, folded.x | folded.y << 8 | look << 16 | steps << 22);
}

uint paintOf(uvec4 face) {
    return face.w >> 16 & 15u;
}

uint kindOf(uvec4 face) {
    return face.w >> 20 & 3u;
}

float aboveFoot(uvec4 face) {
    return float(face.w >> 22) / STEPS_PER_METRE;
}

vec3 normalOf(uvec4 face) {
    vec2 folded = vec2(face.w & 255u, face.w >> 8 & 255u) / 127.0 - 1.0;
    return normalize(vec3(folded, max(1.0 - abs(folded.x) - abs(folded.y), 0.0)));
}
