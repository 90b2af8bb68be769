// Verdicts: what the ceiling knows of the light on half a segment of a line, or on a square of the picture.
// Each pixel must march toward the sun.
const uint IN_DOUBT = 0u;
// The ground climbs more slowly than the sun's rays and has no shadow from nearby, so the ceiling alone decides.
const uint GENTLE = 1u;
const uint ALL_SHADE = 2u;
// Only gentle ground is known to be in the sun, so this has the bit of GENTLE too.
const uint ALL_SUN = 3u;
const uint VERDICT_BITS = 3u;

// Of a square alone: it lies outside the view, or under a finer picture.
const uint UNSEEN = 4u;
// Of a square alone, in a view with things overhead: it is in doubt, but none of those can shade it.
const uint OPEN_DOUBT = 5u;

const int HALF_SEGMENT = SEGMENT_LENGTH / 2;
