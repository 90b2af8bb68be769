// The lowest bits of a cell's last word are flags. STEEP says that the ground climbs nearly as fast as the sun's rays:
// where it does not, pixels have nothing to march for. The others differ between a cell and its ceiling.
const uint FLAGS = 7u;
const uint STEEP = 1u;
const uint STEEP_START = 2u;
const uint WHOLE = 4u;
const uint ALL_SUN = 2u;
const uint ALL_SHADE = 4u;
