// What is known of a stretch of line, which is half a cell, or of a square of the picture. GENTLE ground climbs more
// slowly than the sun's rays and has no shadow from nearby, so its pixels have nothing to march for.
const uint GENTLE = 1u;
const uint ALL_SHADE = 2u;
const uint ALL_SUN = 3u;
const uint VERDICT = 3u;

// Of squares alone: one that cannot be seen, and one that already holds what it should.
const uint UNSEEN = 1u;
const uint KEPT = 4u;

const int STRETCH = CELL_LENGTH / 2;
