// Buildings and trees along one ray, as `src/visibility/packets` meets them along sixteen.

const DONE = 1e20;
const STEPS = 128.0;

struct Beam {
    offset: vec2f,
    toward: vec2f,
    // Metres from the block's centre to the eye, across the ray and along it.
    turned: vec2f,
    range: vec2f,
    eye: f32,
    skyline: f32,
    floor: f32,
    enough: f32,
    // For one sun, the band around it. For a sector, `high` is the top of all bands, and each bit is a step of altitude.
    low: f32,
    high: f32,
    bits: vec4u,
}

var<private> beam: Beam;

fn turned(at: vec2f) -> vec2f {
    return vec2f(at.y * beam.toward.x - at.x * beam.toward.y, dot(at, beam.toward));
}

fn begin_beam(index: u32, offset: vec2f, eye: f32, skyline: f32) {
    beam.offset = offset;
    beam.toward = vec2f(sweeps[index].east, -sweeps[index].north);
    beam.turned = turned(offset);
    beam.eye = eye;
    beam.skyline = skyline;
    beam.enough = sweeps[index].enough;
    beam.low = ZENITH;
    beam.high = -ZENITH;
    beam.bits = vec4u(0);
    raise_floor(max(skyline, sweeps[index].least));
}

fn raise_floor(slope: f32) {
    beam.floor = select(slope, DONE, slope > beam.enough);
}

fn slope_of(level: f32, distance: f32) -> f32 {
    return (level - beam.eye) / distance - distance * (0.5 / OPTICAL_RADIUS);
}

fn may_show(top: f32, near: f32, far: f32) -> bool {
    return top - beam.eye > beam.floor * select(far, near, beam.floor > 0.0);
}

// The number of the step that begins nearest to a slope.
fn step_of(slope: f32) -> i32 {
    let held = clamp(slope, 0.0, ZENITH);
    return i32(held * STEPS / (held + 1.0) + 0.5);
}

// The bits of the steps from one on.
fn bits_from(step: i32) -> vec4u {
    let shifts = clamp(step - vec4i(0, 32, 64, 96), vec4i(0), vec4i(32));
    return select(vec4u(0xffffffff) << (vec4u(shifts) & vec4u(31)), vec4u(0), shifts == vec4i(32));
}

// The lowest step among some bits, or 128.
fn first_step(bits: vec4u) -> i32 {
    let steps = select(vec4u(0, 32, 64, 96) + countTrailingZeros(bits), vec4u(128), bits == vec4u(0));
    return i32(min(min(steps.x, steps.y), min(steps.z, steps.w)));
}

fn stand(high: f32) {
    beam.skyline = max(beam.skyline, high);
    if high > beam.floor {
        raise_floor(high);
    }
}

fn hang(low: f32, high: f32) {
    if high <= beam.floor {
        return;
    }
    if HAS_HULLS {
        beam.bits |= bits_from(step_of(low)) & ~bits_from(step_of(high));
        beam.high = max(beam.high, high);
    } else if low < beam.enough {
        beam.low = min(beam.low, low);
        beam.high = max(beam.high, high);
    }
    if low <= beam.floor {
        raise_floor(high);
    }
}

// A straight piece of a part's section, from a nearer distance and level to a farther one.
fn meet_section(near: vec2f, far: vec2f, depth: f32) {
    if far.x < beam.range.x || near.x > beam.range.y {
        return;
    }
    let ends = vec2f(max(near.x, beam.range.x), min(far.x, beam.range.y));
    let climb = (far.y - near.y) / max(far.x - near.x, 1e-4);
    let levels = vec2f(near.y + climb * (ends.x - near.x), far.y - climb * (far.x - ends.y));
    let high = max(slope_of(levels.x, ends.x), slope_of(levels.y, ends.y));
    if depth == GROUNDED {
        stand(high);
    } else {
        let low = min(slope_of(levels.x - depth, ends.x), slope_of(levels.y - depth, ends.y));
        // A face under the eye hides all that is lower, however near it begins.
        hang(select(low, -ZENITH, ends.x <= NEAREST && near.y - climb * near.x <= beam.eye), high);
    }
}

// The distance and the level at which the ray passes the line through two turned corners, if it passes between them.
fn passing(one: vec3f, other: vec3f) -> vec3f {
    let is_in_order = one.x <= other.x;
    let left = select(other, one, is_in_order);
    let right = select(one, other, is_in_order);
    let met = left.yz + (right.yz - left.yz) * ((beam.turned.x - left.x) / max(right.x - left.x, 1e-9));
    return vec3f(met.x - beam.turned.y, met.y, f32(beam.turned.x >= left.x && beam.turned.x < right.x));
}

fn meet_part(index: u32) {
    let first = bitcast<vec4f>(shapes[index]);
    let second = shapes[index + 1];
    let a = vec3f(turned(first.xy), first.z);
    let b = vec3f(turned(bitcast<vec2f>(second.xy)), bitcast<f32>(second.z));
    if second.w == WALL {
        let met = passing(a, b);
        if met.z > 0.0 && met.x > select(0.0, beam.range.x, beam.range.x > NEAREST) && met.x <= beam.range.y {
            stand(slope_of(met.y, max(met.x, NEAREST)));
        }
        return;
    }
    let third = bitcast<vec4f>(shapes[index + 2]);
    var ends: array<vec2f, 2>;
    if second.w == ROUND {
        let off = beam.turned.x - a.x;
        let square = third.w * third.w - off * off;
        if square <= 0.0 {
            return;
        }
        ends[0] = vec2f(a.y - beam.turned.y - sqrt(square), a.z);
        ends[1] = vec2f(a.y - beam.turned.y + sqrt(square), a.z);
    } else {
        // A ray passes two sides of a triangle, or none.
        let c = vec3f(turned(third.xy), third.z);
        let ab = passing(a, b);
        let bc = passing(b, c);
        let ca = passing(c, a);
        if ab.z + bc.z + ca.z == 0.0 {
            return;
        }
        let one = select(bc.xy, ab.xy, ab.z > 0.0);
        let other = select(bc.xy, ca.xy, ca.z > 0.0);
        ends[0] = select(other, one, one.x <= other.x);
        ends[1] = select(one, other, one.x <= other.x);
    }
    meet_section(ends[0], ends[1], first.w);
}

fn wants(box: vec4f, top: f32) -> bool {
    let centre = turned(box.xy) - beam.turned;
    let size = abs(beam.toward);
    let near = centre.y - dot(box.zw, size);
    let far = centre.y + dot(box.zw, size);
    return abs(centre.x) <= dot(box.zw, size.yx) && far >= beam.range.x && near <= beam.range.y
        && may_show(top, max(near, beam.range.x), far);
}

fn search(root: u32) {
    var left: array<u32, DEEPEST>;
    var count = 0;
    var index = root;
    loop {
        // Its top, its link, its number of parts, and its axis.
        let node = shapes[2 * index + 1];
        if wants(bitcast<vec4f>(shapes[2 * index]), bitcast<f32>(node.x)) {
            if node.z == 0 {
                let is_forward = select(beam.toward.x, beam.toward.y, node.w == 1) > 0.0;
                left[count] = select(index + 1, node.y, is_forward);
                index = select(node.y, index + 1, is_forward);
                count++;
                continue;
            }
            for (var part = node.y; part < node.y + node.z; part++) {
                meet_part(job.first_part + 3 * part);
            }
        }
        if count == 0 {
            break;
        }
        count--;
        index = left[count];
    }
}

// The column and the row of the woods' texel so many metres along the ray, in the ring of a run.
fn texel_of_woods(run: u32, metres: f32) -> vec2u {
    return vec2u(floor((beam.offset + beam.toward * metres) * pair(run + 6) + pair(run + 8)) + pair(run + 10));
}

// A run has twelve words, as `Run` lists them.
fn march_woods(evergreens_only: bool) {
    for (var run = job.runs; run < job.runs + 12 * job.run_count && beam.floor != DONE; run += 12) {
        let start = number(run);
        let step = number(run + 1);
        let end = start + step * f32(words[run + 2]);
        let columns = words[run + 3];
        let square = texel_of_woods(run, (start + end) / 2.0) / SQUARE;
        if !may_show(number(job.woods + words[run + 5] + square.y * (columns / SQUARE) + square.x), start, end) {
            continue;
        }
        for (var taken = 0u; taken < words[run + 2]; taken++) {
            let near = start + step * f32(taken);
            let at = texel_of_woods(run, near + step / 2.0);
            let index = job.woods + words[run + 4] + 2 * (at.y * columns + at.x);
            let top = number(index);
            if top > LOWEST_GROUND && (!evergreens_only || (words[index + 1] & 1) == 1) {
                let underside = top - number(index + 1);
                let low = min(slope_of(underside, near), slope_of(underside, near + step));
                hang(low, max(slope_of(top, near), slope_of(top, near + step)));
            }
        }
    }
}

// Meets all that belongs to a layer. A hierarchy has four words: its root, its layer and its range.
fn meet_layer(layer: u32) {
    for (var tree = job.trees; tree < job.trees + 4 * job.tree_count; tree += 4) {
        if words[tree + 1] == layer {
            beam.range = vec2f(max(number(tree + 2), NEAREST), number(tree + 3));
            search(words[tree]);
        }
    }
    if layer == CROWNS || (layer == EVERGREENS && (job.layers & 16) != 0) {
        march_woods(layer == EVERGREENS);
    }
}
