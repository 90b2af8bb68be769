// Whole numbers below 2^24 as three bytes, lowest first, for targets that every device can read back.

vec3 toBytes(uint value) {
    return vec3(uvec3(value, value >> 8, value >> 16) & 255u) / 255.0;
}

uint fromBytes(vec3 bytes) {
    uvec3 parts = uvec3(bytes * 255.0 + 0.5);
    return parts.x | parts.y << 8 | parts.z << 16;
}
