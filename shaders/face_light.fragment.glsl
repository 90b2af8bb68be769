// The share of the sun's disc on each face that stands on one plate, or with HOURS a running sum of its ticks.

uniform usampler2D u_faces;
// From Mercator offsets to the pass's frame.
uniform vec2 u_patch_centre;
uniform mat2 u_to_frame;
// From offsets from the patch's centre to this plate, and on to the next finer one. Both run from -1 to 1.
uniform mat2 u_to_patch;
uniform vec2 u_finer_origin;
uniform mat2 u_finer_axes;
// The widest plate also takes what lies beyond it, where only a face's own bearing is known.
uniform bool u_widest;

#ifdef HOURS
uniform sampler2D u_sum;
uniform uint u_ticks;
#endif

out vec4 colour;

// Interpolated heights feel a wall up to √2 texels from it, so a line of sight starts this far out.
const float STAND_OFF = 1.5;
// It gets there along the sun's ray, which moves no shadow, unless that grazes the wall for more texels than these.
const float LONGEST_START = 6.0;
// In metres.
const float WIDEST_EAVES = 1.5;
// Where the heights fall by more metres than these within two texels, a roof ends.
const float EAVES_DROP = 1.0;

// A top among the spans overhead is rounded by up to this share of its height above the sea.
const float TOP_ROUNDING = 1.0 / 16384.0;

// It moves `at` and `eye` to where the line of sight is clear of the face itself.
float faceClearance(uvec4 face, inout vec2 at, inout float eye, bool known) {
    vec3 normal = normalOf(face);
    float metres = stepLength(at);
    float slope = sunSlope(altitudeAt(sunward(at)), eye);
    vec2 toward = heading(at);
    vec2 outward = u_to_frame * vec2(normal.x, -normal.y) / length(u_to_frame[0]);
    float facing = dot(outward, toward);
    bool averted = facing + normal.z * slope <= 0.0 && kindOf(face) != CROWN;
    if (averted || kindOf(face) == UNDERSIDE) return -1.0;
    if (!known) return clearance(slope, 0.0);

    float lift = 0.0;
    if (normal.z > 0.2 || kindOf(face) == CROWN) {
        // The heights hold a roof only to the nearest texel.
        lift = 0.3 + STAND_OFF * metres;
        eye += 0.25 * metres;
    } else {
        float along = min(STAND_OFF / max(facing, 1e-3), LONGEST_START);
        at += along * toward + (STAND_OFF - along * facing) * outward;
        eye += along * metres * slope;
        // A flat map shows a wall down to the ground at the building's middle, and the ground here may be higher.
        lift = max(2.0 - aboveFoot(face), 0.0);
        if (kindOf(face) == MODEL && heightAt(toRing(at)) > eye + lift) {
            // The ray either comes out from under the eaves, or passes through the roof.
            float steps = min(WIDEST_EAVES / (metres * max(facing, 1e-3)), 64.0);
            for (; steps > 0.0 && heightAt(toRing(at)) > eye; steps--) {
                at += toward;
                eye += metres * slope;
            }
            at += 2.0 * toward;
            if (heightAt(toRing(at)) > eye - min(EAVES_DROP, 0.5 * aboveFoot(face))) return -1.0;
            eye += 2.0 * metres * slope;
        }
    }
    float top = heightAt(toRing(at));
    float clear = top > eye + lift ? -1.0 : sunClearance(at, max(eye, top));
    // A raised roof is a flight of steps among the spans overhead.
    if (normal.z > 0.2) eye += abs(eye) * TOP_ROUNDING + STAND_OFF * metres * length(normal.xy) / normal.z;
    return clear;
}

void main() {
    uvec4 face = texelFetch(u_faces, ivec2(gl_FragCoord.xy), 0);
    vec2 offset = uintBitsToFloat(face.xy) - u_patch_centre;
    vec2 local = u_to_patch * offset;
    bool known = all(lessThanEqual(abs(local), vec2(1.0)));
    bool finer = all(lessThan(abs(u_finer_origin + u_finer_axes * local), vec2(0.9999)));
    if (paintOf(face) == 0u || finer || !(known || u_widest)) discard;

    vec2 at = u_to_frame * offset;
    float eye = uintBitsToFloat(face.z);
    float clear = faceClearance(face, at, eye, known);
    // A crown's own light is that on its outside.
    bool open = clear <= -1.0 || !known || kindOf(face) == CROWN;
    float passing = open ? 1.0 : throughOverhead(at, eye);
#ifdef HOURS
    uint sum = fromBytes(texelFetch(u_sum, ivec2(gl_FragCoord.xy), 0).rgb);
    colour = vec4(toBytes(sum + (clear > 0.0 ? uint(float(u_ticks) * passing + 0.5) : 0u)), 1.0);
#else
    colour = vec4(discShare(clear) * passing, 0.0, 0.0, 1.0);
#endif
}
