// The sun in a place's sky. Altitudes are radians; slopes are their tangents. Mirrors src/sun.

// Padé approximant, within 1e-4 radians up to 89 degrees. Built-in trigonometry may be far coarser on phones.
float tangent(float x) {
    float square = x * x;
    return x * (945.0 + square * (square - 105.0)) / (945.0 + square * (15.0 * square - 420.0));
}

// Sine and cosine of an angle between -pi and pi.
vec2 sinCos(float angle) {
    float quarter = tangent(0.25 * angle);
    vec2 half_ = vec2(2.0 * quarter, 1.0 - quarter * quarter) / (1.0 + quarter * quarter);
    return vec2(2.0 * half_.x * half_.y, half_.y * half_.y - half_.x * half_.x);
}

// Sine and cosine of the latitude that lies `northing` Mercator radians above the equator.
vec2 latitudeAt(float northing) {
    float e = exp(northing);
    return vec2(e * e - 1.0, 2.0 * e) / (e * e + 1.0);
}

// An earth-fixed direction as east, north and up at a place given in Mercator radians.
vec3 localDirection(vec3 direction, vec2 place) {
    vec2 lon = sinCos(mod(place.x + PI, 2.0 * PI) - PI);
    vec2 lat = latitudeAt(place.y);
    float outward = dot(direction.yx, lon);
    return vec3(direction.y * lon.y - direction.x * lon.x, direction.z * lat.y - outward * lat.x, outward * lat.y + direction.z * lat.x);
}

// SPA's equation 42, with a cubic for the standard pressure (within 0.3% up to 9,000 m).
float refraction(float altitude, float height) {
    float e = max(degrees(altitude), -0.83337);
    float pressure = 1.00322 + height * (-1.1893e-4 + height * (5.637e-9 - 1.13e-13 * height));
    return pressure * radians(1.02 / 60.0) / tangent(radians(e + 10.3 / (e + 5.11)));
}

float clampAltitude(float altitude) {
    return clamp(altitude, -radians(89.0), radians(89.0));
}

// The slope of a ray to the apparent sun, from `height` metres.
float sunSlope(float altitude, float height) {
    return tangent(clampAltitude(altitude + refraction(clampAltitude(altitude), height)));
}

// The slope at which ground `rise` metres higher and `distance` metres away appears.
float slopeTo(float rise, float distance) {
    return rise / distance - distance * (0.5 / OPTICAL_RADIUS);
}

float seaHorizon(float height) {
    return -sqrt(max(height, 0.0) * (2.0 / OPTICAL_RADIUS));
}

// The skyline that hides the whole disc.
float upperLimb(float sun) {
    return sun + DISC_RADIUS * (1.0 + sun * sun);
}

// By how many disc radii the sun's centre clears the skyline.
float clearance(float sun, float skyline) {
    return (sun - skyline) / (DISC_RADIUS * (1.0 + sun * sun));
}

// The share of the disc that shows, within 0.01.
float discShare(float clearance) {
    float x = clamp(clearance, -1.0, 1.0);
    return 0.5 + x * (0.6366 - 0.1366 * x * x);
}
