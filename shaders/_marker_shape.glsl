// Markers' outlines as distance fields, in device pixels with y down.

// From a marker's size to its radius, and the least and greatest radius.
uniform vec3 u_radius;

float markerRadius(float size) {
    return clamp(size * u_radius.x, u_radius.y, u_radius.z);
}

// Corners reach this many radii, so that all shapes look equally large.
const float CORNER = 1.3;

// Negative inside. The shapes are circle, square, triangle, diamond, cross and star.
float shapeDistance(float shape, vec2 at, float radius) {
    float distance = length(at) - radius;
#ifdef SHAPES
    vec2 far = abs(at);
    float triangle = max(0.866 * far.x - 0.5 * at.y, at.y) - 0.5 * CORNER * radius;
    float upsideDown = max(0.866 * far.x + 0.5 * at.y, -at.y) - 0.5 * CORNER * radius;
    distance = shape > 0.5 ? max(far.x, far.y) - 0.88 * radius : distance;
    distance = shape > 1.5 ? triangle : distance;
    distance = shape > 2.5 ? 0.7071 * (far.x + far.y) - 0.88 * radius : distance;
    distance = shape > 3.5 ? max(max(far.x, far.y) - 1.15 * radius, min(far.x, far.y) - 0.5 * radius) : distance;
    distance = shape > 4.5 ? min(triangle, upsideDown) : distance;
#endif
    return distance;
}
