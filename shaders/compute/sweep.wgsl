// The ground's skyline, as `src/visibility/sweeps` finds it. `sweep` takes each line through one leg, and `skyline`
// asks the lines beside a point.

// No node has the index 0. It stands for ground so far and so low that it hides nothing.
const NOTHING = Node(-1e7, 1e7, 0);

fn node_at(index: u32) -> Node {
    if index == 0 {
        return NOTHING;
    }
    return nodes[index];
}

// Whether `near` lies on or below the line of sight from `eye` to `far`.
fn is_beneath(eye: vec2f, near: vec2f, far: Node) -> bool {
    return (near.x - eye.x) * (far.sunward - eye.y) <= (far.height - eye.x) * (near.y - eye.y) || near.y <= eye.y;
}

fn spot(node: Node) -> vec2f {
    return vec2f(node.height, node.sunward);
}

// The texel in a column and a row of a leg's frame, or the nearest one.
fn texel(lines: Lines, leg: Leg, column: i32, row: i32) -> f32 {
    let held = clamp(vec2i(column, row), vec2i(0), vec2i(leg.columns, leg.all_rows) - 1);
    let at = vec2u(select(held, held.yx, lines.is_east_west == 1) + vec2i(leg.corner_x, leg.corner_y));
    let tile = words[leg.first_tile + (at.y >> 8) * leg.tiles_across + (at.x >> 8)];
    return tiles[(tile << 16) + ((at.y & 255) << 8) + (at.x & 255)];
}

fn on_row(lines: Lines, leg: Leg, column: f32, row: i32) -> f32 {
    let left = i32(floor(column));
    return blend(texel(lines, leg, left, row), texel(lines, leg, left + 1, row), column - floor(column));
}

fn between_rows(lines: Lines, leg: Leg, at: vec2f) -> f32 {
    let row = i32(floor(at.y));
    return blend(on_row(lines, leg, at.x, row), on_row(lines, leg, at.x, row + 1), at.y - floor(at.y));
}

// Where a line crosses a row, across and along.
fn crossing(lines: Lines, leg: Leg, name: f32, row: i32) -> vec2f {
    let along = leg.first_along + f32(row) * leg.step;
    return vec2f(name * (1.0 + lines.bend * along) + (lines.slant + lines.curve * along) * along, along);
}

fn height_of(lines: Lines, leg: Leg, name: f32, row: i32) -> f32 {
    return on_row(lines, leg, (crossing(lines, leg, name, row).x - leg.first_across) / leg.step, row);
}

fn last_node(lines: Lines, leg: Leg, line: u32) -> u32 {
    return lines.first_node + leg.stacks + leg.depth * leg.lines + line;
}

fn window_node(lines: Lines, row: i32, line: u32) -> u32 {
    return lines.first_node + u32(row - lines.window_first) * lines.window_lines + line % lines.window_lines;
}

// A line's memory: the last node of a hull with the one beneath it, or the occluder of a ceiling.
struct Memory {
    index: u32,
    last: Node,
    beneath: Node,
}

// What a line takes over from the coarser leg.
fn inherited(lines: Lines, name: f32) -> Memory {
    if job.leg + 1 == lines.legs {
        return Memory(0, NOTHING, NOTHING);
    }
    let coarser = legs[lines.first_leg + job.leg + 1];
    let at = max(name / coarser.step - 0.5 - coarser.first_line, 0.0);
    if HAS_HULLS {
        let index = last_node(lines, coarser, min(u32(at + 0.5), coarser.lines - 1));
        let last = nodes[index];
        return Memory(select(index, 0, last.sunward == NOTHING.sunward), last, node_at(last.next));
    }
    let line = min(u32(at), coarser.lines - 2);
    let left = nodes[last_node(lines, coarser, line)];
    let right = nodes[last_node(lines, coarser, line + 1)];
    var share = at - f32(line);
    share = select(select(share, 0.0, right.sunward == NOTHING.sunward), 1.0, left.sunward == NOTHING.sunward);
    let best = spot(left) * (1.0 - share) + spot(right) * share;
    return Memory(0, Node(best.x, best.y, 0), NOTHING);
}

// Pops the vertices that new ground hides, so that the last one is its tangent.
fn popped(before: Memory, ground: vec2f) -> Memory {
    var memory = before;
    var near = vec2f(memory.last.height - (memory.last.sunward - ground.y) * GRAZING, memory.last.sunward);
    while memory.index != 0 && is_beneath(ground, near, memory.beneath) {
        memory = Memory(memory.last.next, memory.beneath, node_at(memory.beneath.next));
        near = spot(memory.last);
    }
    return memory;
}

@compute @workgroup_size(64)
fn sweep(@builtin(global_invocation_id) id: vec3u) {
    let lines = sweeps[job.first_sweep + id.y].lines;
    let leg = legs[lines.first_leg + min(job.leg, lines.legs - 1)];
    if job.leg >= lines.legs || id.x >= leg.lines {
        return;
    }
    let name = (leg.first_line + f32(id.x) + 0.5) * leg.step;
    let sense = f32(lines.sense);
    let side = select(-1.0, 1.0, lines.slant * sense > 0.0);
    let stack = lines.first_node + leg.stacks;
    let end = stack + leg.depth * leg.lines;
    var memory = inherited(lines, name);
    var is_in_window = false;
    // Each height is asked for a row early, so that the line does not wait for it.
    var coming = height_of(lines, leg, name, leg.first_row);
    for (var passed = 0; passed < leg.rows; passed++) {
        let row = leg.first_row - passed * lines.sense;
        let at = crossing(lines, leg, name, row);
        let height = coming;
        coming = height_of(lines, leg, name, row - lines.sense);
        if leg.inner < 0.0 {
            let is_inside = row >= lines.window_first && row <= lines.window_last
                && at.x >= lines.window_from && at.x <= lines.window_to;
            if is_in_window && !is_inside {
                break;
            }
            is_in_window = is_inside;
        } else if at.y * sense < leg.inner && at.x * side <= leg.inner {
            // The finer ring takes over.
            break;
        }
        if abs(at.x) > leg.outer && !is_in_window {
            continue;
        }
        let sunward = at.y * lines.metres_per_row * sense;
        let ground = vec2f(max(height, job.sea) - drop_at(sunward), sunward);
        if HAS_HULLS {
            memory = popped(memory, ground);
            var index = select(stack + id.x, memory.index + leg.lines, memory.index >= stack && memory.index < end);
            if is_in_window {
                index = window_node(lines, row, id.x);
            } else if index >= end {
                // A full stack loses its top.
                index = memory.index;
                memory = Memory(memory.last.next, memory.beneath, NOTHING);
            }
            memory = Memory(index, Node(ground.x, ground.y, memory.index), memory.last);
            nodes[index] = memory.last;
        } else {
            if ground.x > memory.last.height - (memory.last.sunward - sunward) * lines.slope {
                memory.last = Node(ground.x, ground.y, 0);
            }
            if is_in_window {
                nodes[window_node(lines, row, id.x)] = memory.last;
            }
        }
    }
    nodes[last_node(lines, leg, id.x)] = memory.last;
}

// The eye for which a line finds its occluder in a row: its own, unless a point's lowered `eye` is at another height.
fn eye_on(lines: Lines, leg: Leg, row: i32, line: u32, eye: vec2f) -> vec2f {
    let sunward = (leg.first_along + f32(row)) * lines.metres_per_row * f32(lines.sense);
    let own = max(height_of(lines, leg, leg.first_line + f32(line) + 0.5, row), job.sea) + job.height - drop_at(sunward);
    return select(vec2f(own, sunward), eye, job.eyes_differ == 1 && abs(own - eye.x) > SAME_EYE);
}

// The occluder that a line has for a point in a row.
fn occluder(lines: Lines, leg: Leg, row: i32, line: u32, lowered_eye: vec2f) -> vec2f {
    var best = nodes[window_node(lines, row + lines.sense * lines.lag, line)];
    if HAS_HULLS {
        var next = node_at(best.next);
        if lines.lag == 0 {
            return spot(next);
        }
        let eye = eye_on(lines, leg, row, line, lowered_eye);
        // A hull has no more vertices than its line has rows.
        for (var left = 4096; left > 0 && best.sunward != NOTHING.sunward && is_beneath(eye, spot(best), next); left--) {
            best = next;
            next = node_at(best.next);
        }
    }
    return spot(best);
}

// The slope to the occluders of the two lines that a point lies between.
fn far_slope(lines: Lines, leg: Leg, at: vec2f, row: i32, eye: f32) -> f32 {
    let name = (at.x - (at.y * lines.curve + lines.slant) * at.y) / (at.y * lines.bend + 1.0) - 0.5;
    let line = u32(floor(name) - leg.first_line);
    let here = at.y * lines.metres_per_row * f32(lines.sense);
    let lowered = vec2f(eye - drop_at(here), here);
    var left = occluder(lines, leg, row, line, lowered) - lowered;
    var right = occluder(lines, leg, row, line + 1, lowered) - lowered;
    if HAS_HULLS {
        let nearer = select(BLEND, f32(lines.last_marched), IS_ON_GRID) * lines.metres_per_row;
        left *= min(left.y, nearer) / left.y;
        right *= min(right.y, nearer) / right.y;
    }
    let both = left + (right - left) * (name - floor(name));
    return both.x / both.y + here / OPTICAL_RADIUS;
}

// On a raster's own grid: the steepest of the ground just beside the eye, and between the nearest cells' centres.
fn own_cells_slope(lines: Lines, leg: Leg, at: vec2f, row: i32, eye: f32) -> f32 {
    let cell = vec2i(i32(floor(at.x + 0.5)), row);
    let toward = vec2i(lines.sense * select(1, -1, lines.slant < 0.0), lines.sense);
    let off = (at - vec2f(cell)) * vec2f(toward);
    let slant = max(abs(lines.slant), 1e-6);
    var steepest = (amid(lines, leg, cell, toward, off + vec2f(slant, 1.0) * BESIDE_EYE) - eye) / BESIDE_EYE;
    for (var passed = 0; lines.reads_diagonals != 0 && passed <= 2 * lines.lag; passed++) {
        let rows = (f32(passed) - off.x - off.y) / (1.0 + slant);
        if rows > BESIDE_EYE && off.y + rows < f32(lines.lag) {
            steepest = max(steepest, (amid(lines, leg, cell, toward, off + vec2f(slant, 1.0) * rows) - eye) / rows);
        }
    }
    for (var passed = 0; passed < lines.lag; passed++) {
        let rows = f32(passed) - off.y;
        let column = off.x + rows * slant;
        if rows > BESIDE_EYE {
            let first = cell + vec2i(i32(floor(column)), passed) * toward;
            steepest = max(steepest, (towards(lines, leg, first, vec2i(toward.x, 0), column - floor(column)) - eye) / rows);
        }
    }
    for (var passed = 0; passed <= lines.lag; passed++) {
        let rows = (f32(passed) - off.x) / slant;
        let down = off.y + rows;
        if rows > BESIDE_EYE && down < f32(lines.lag) {
            let first = cell + vec2i(passed, i32(floor(down))) * toward;
            steepest = max(steepest, (towards(lines, leg, first, vec2i(0, toward.y), down - floor(down)) - eye) / rows);
        }
    }
    return steepest / lines.metres_per_row;
}

// The height amid four cells, so many columns and rows from a cell `toward` the sun.
fn amid(lines: Lines, leg: Leg, cell: vec2i, toward: vec2i, off: vec2f) -> f32 {
    let corner = cell + vec2i(floor(off)) * toward;
    let share = off - floor(off);
    let nearer = towards(lines, leg, corner, vec2i(toward.x, 0), share.x);
    let farther = towards(lines, leg, corner + vec2i(0, toward.y), vec2i(toward.x, 0), share.x);
    return blend(nearer, farther, share.y);
}

// The height a share of the way from one cell to a neighbour.
fn towards(lines: Lines, leg: Leg, cell: vec2i, step: vec2i, share: f32) -> f32 {
    return blend(texel(lines, leg, cell.x, cell.y), texel(lines, leg, cell.x + step.x, cell.y + step.y), share);
}

fn slope_to(lines: Lines, rise: f32, rows: f32) -> f32 {
    let metres = rows * lines.metres_per_row;
    return (rise - drop_at(metres)) / metres;
}

// The slope of the ground's skyline, from a place in texels east and south of the block's centre.
fn ground_skyline(lines: Lines, place: vec2f, eye: f32) -> f32 {
    let leg = legs[lines.first_leg];
    let at = select(place, place.yx, lines.is_east_west == 1);
    let in_frame = at - vec2f(leg.first_across, leg.first_along);
    let row = i32(in_frame.y + 0.5);
    var slope = far_slope(lines, leg, at, row, eye);
    if IS_ON_GRID {
        return max(slope, own_cells_slope(lines, leg, in_frame, row, eye));
    }
    for (var marched = lines.first_marched; marched <= lines.last_marched; marched++) {
        let ahead = row + lines.sense * (lines.skip + marched);
        let rows = f32(ahead) - in_frame.y;
        slope = max(slope, slope_to(lines, on_row(lines, leg, in_frame.x + rows * lines.slant, ahead) - eye, abs(rows)));
    }
    let toward = vec2f(lines.slant, 1.0) * f32(lines.sense);
    slope = max(slope, slope_to(lines, between_rows(lines, leg, in_frame + toward * lines.lead) - eye, lines.lead));
    let second = lines.lead + lines.texel;
    slope = max(slope, slope_to(lines, between_rows(lines, leg, in_frame + toward * second) - eye, second));
    return slope * (1.0 - at.x * lines.growth_across - at.y * lines.growth_along);
}
