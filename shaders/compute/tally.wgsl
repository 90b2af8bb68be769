// From skylines to a measure, as `src/sight/raster/tally` counts. `shade` adds some sweeps to the sums of each point.

const PI = 3.14159265;
const DEGREES = 180.0 / PI;

// What does not change with the direction: `LocalSky`, and for energy the point's slope and its level in the tables.
struct Point {
    lean: vec2f,
    rise: vec2f,
    pressure: f32,
    dip: f32,
    level: f32,
}

var<private> point: Point;
var<private> total: array<f32, COLUMNS>;
// The share of the present sun that shows.
var<private> lit: f32;

fn begin_point(index: u32, place: vec2f, eye: f32) {
    let x = dot(place, job.to_east);
    let y = dot(place, job.to_north);
    let height = max(eye, LOWEST_GROUND);
    let u = height * 2.25577e-5;
    point.lean = vec2f(x * (1.0 - y * job.sin_latitude), y + (x * x - y * y) * job.sin_latitude / 2.0) * job.cos_latitude;
    point.pressure = ((((u * 6.845 - 12.138) * u + 11.184) * u - 5.25588) * u + 1.0) * (1013.25 / 1010.0);
    point.dip = -sqrt(max(height, 0.0) * (2.0 / OPTICAL_RADIUS));
    if MEASURE == ENERGY {
        point.rise = pair(job.gradients + 2 * index) * vec2f(1.0, -1.0);
        point.level = clamp(eye / LEVEL - job.lowest_level, 0.0, f32(job.levels) - 1.001);
    }
}

// A GPU's own may be 0.03° off.
fn arc_tangent(slope: f32) -> f32 {
    let x = min(abs(slope), 1.0) / max(abs(slope), 1.0);
    let square = x * x;
    let near = x * ((((square * 0.0208351 - 0.085133) * square + 0.180141) * square - 0.3302995) * square + 0.999866);
    return select(near, PI / 2.0 - near, abs(slope) > 1.0) * sign(slope);
}

// The true altitude that the sun must exceed at the block's centre to clear a slope.
fn threshold(slope: f32, heading: vec2f) -> f32 {
    let apparent = arc_tangent(max(slope, point.dip)) * DEGREES;
    let guess = max(apparent - point.pressure * 0.574 / (max(apparent, -0.2) * 0.42 + 1.0), -0.83337);
    let angle = (guess + 10.3 / (guess + 5.11)) / DEGREES;
    let cotangent = 1.0 / angle - angle * (angle * angle / 35.0 + 1.0 / 3.0);
    return apparent - point.pressure * cotangent * (1.02 / 60.0) - dot(point.lean, heading) * DEGREES;
}

fn table_row(altitude: f32) -> u32 {
    return min(u32(sqrt(max(altitude - job.lowest_altitude, 0.0)) * job.altitude_scale + 0.5), job.table_rows - 1);
}

fn disc_share(clearance: f32) -> f32 {
    let x = clearance / DISC_RADIUS;
    if abs(x) >= 1.0 {
        return f32(x > 0.0);
    }
    return 0.5 + (x * sqrt(1.0 - x * x) + asin(x)) / PI;
}

// Counts the light above a slope, with a sign, as far as a layer takes it.
fn count(index: u32, layer: u32, slope: f32, sign: f32) {
    let heading = vec2f(sweeps[index].east, sweeps[index].north);
    let weight = sweeps[index].counting.weights[layer] * sign;
    let table = job.tables + sweeps[index].counting.tables[layer];
    if MEASURE == SKY {
        total[0] += weight / (max(slope, 0.0) * max(slope, 0.0) + 1.0);
    } else if MEASURE == HOURS {
        let row = table + table_row(threshold(slope, heading)) * COLUMNS;
        for (var column = 0u; column < COLUMNS; column++) {
            total[column] += number(row + column) * sign;
        }
    } else if MEASURE == ENERGY {
        let rise = dot(point.rise, heading);
        let tilt = rise - dot(point.lean, heading);
        let below = table + (u32(point.level) * job.table_rows + table_row(threshold(max(slope, rise), heading))) * 2 * COLUMNS;
        let above = below + job.table_rows * 2 * COLUMNS;
        for (var column = 0u; column < COLUMNS; column++) {
            let lower = number(below + column) - number(below + COLUMNS + column) * tilt;
            let upper = number(above + column) - number(above + COLUMNS + column) * tilt;
            total[column] += blend(lower, upper, fract(point.level)) * sign;
        }
    } else {
        let clearance = sweeps[index].counting.altitude - threshold(slope, heading);
        lit += weight * select(f32(clearance > 0.0), disc_share(clearance), MEASURE == DISC);
    }
}

// Takes away the light of the bands that the beam has met.
fn count_bands(index: u32, layer: u32) {
    if beam.high <= beam.skyline {
        return;
    }
    let top = min(beam.high, ZENITH);
    let lowest = step_of(max(beam.skyline, sweeps[index].least));
    let highest = step_of(top);
    if !HAS_HULLS || lowest >= highest {
        count(index, layer, select(max(beam.low, beam.skyline), beam.skyline, HAS_HULLS), -1.0);
        count(index, layer, top, 1.0);
        return;
    }
    for (var start = first_step(beam.bits & bits_from(lowest)); start < 128;) {
        let end = first_step(~beam.bits & bits_from(start));
        count(index, layer, select(f32(start) / (STEPS - f32(start)), beam.skyline, start == lowest), -1.0);
        count(index, layer, select(f32(end) / max(STEPS - f32(end), 1e-3), top, end == highest), 1.0);
        start = first_step(beam.bits & bits_from(end));
    }
}

fn count_sun(index: u32) {
    let share = clamp(lit, 0.0, 1.0);
    if MEASURE == SECONDS {
        total[0] += share * sweeps[index].counting.seconds;
    } else if MEASURE == DISC {
        total[0] = max(total[0], 1.0 - share);
    } else if MEASURE == FIRST_AND_LAST && share > 0.5 {
        total[0] = min(total[0], sweeps[index].counting.begins);
        total[COLUMNS - 1] = max(total[COLUMNS - 1], sweeps[index].counting.ends);
    }
    lit = 0.0;
}

@compute @workgroup_size(64)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.points {
        return;
    }
    // Neighbouring threads take neighbouring points, whose rays meet the same things.
    let own = select(id.x, words[job.order + select(0, id.x, HAS_OBSTACLES)], HAS_OBSTACLES);
    let is_nan = (words[job.eyes + own] & 0x7fffffff) > 0x7f800000;
    if is_nan {
        return;
    }
    let place = pair(job.places + 2 * own);
    let eye = number(job.eyes + own);
    begin_point(own, place, eye);
    if job.first_sweep > 0 {
        for (var column = 0u; column < COLUMNS; column++) {
            total[column] = sums[own * COLUMNS + column];
        }
    } else if MEASURE == FIRST_AND_LAST {
        total[0] = 1e30;
        total[COLUMNS - 1] = -1e30;
    }
    for (var index = job.first_sweep; index < job.first_sweep + job.sweeps; index++) {
        let skyline = ground_skyline(sweeps[index].lines, place, eye);
        if HAS_OBSTACLES {
            begin_beam(index, pair(job.offsets + 2 * own), eye, skyline);
            for (var layer = 0u; layer <= CROWNS; layer++) {
                meet_layer(layer);
                if layer >= SOLIDS && (job.layers & (1u << layer)) != 0 {
                    count_bands(index, layer);
                }
            }
        }
        count(index, 0, select(skyline, beam.skyline, HAS_OBSTACLES), 1.0);
        count_sun(index);
    }
    for (var column = 0u; column < COLUMNS; column++) {
        sums[own * COLUMNS + column] = total[column];
    }
}
