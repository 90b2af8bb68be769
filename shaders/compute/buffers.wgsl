// What the kernels read and write. `src/sight/raster/gpu.rs` fills it in, and puts these constants before the code:
// MEASURE and its names, COLUMNS, HAS_HULLS, IS_ON_GRID, HAS_OBSTACLES, and the numbers that the CPU's kernels share.

// One dispatch, and the block that it belongs to. Places among `words` are indices.
struct Dispatch {
    first_sweep: u32,
    sweeps: u32,
    leg: u32,
    points: u32,
    // From texels to the radians east and north by which a point lies from the block's centre.
    to_east: vec2f,
    to_north: vec2f,
    sin_latitude: f32,
    cos_latitude: f32,
    sea: f32,
    height: f32,
    eyes_differ: u32,
    lowest_altitude: f32,
    altitude_scale: f32,
    table_rows: u32,
    lowest_level: f32,
    levels: u32,
    places: u32,
    eyes: u32,
    gradients: u32,
    tables: u32,
    offsets: u32,
    order: u32,
    trees: u32,
    tree_count: u32,
    runs: u32,
    run_count: u32,
    woods: u32,
    // A bit for each layer that is needed, and then one for evergreens among the woods.
    layers: u32,
    first_part: u32,
}

// As `PlainLines`.
struct Lines {
    is_east_west: u32,
    sense: i32,
    slant: f32,
    bend: f32,
    curve: f32,
    metres_per_row: f32,
    growth_across: f32,
    growth_along: f32,
    lead: f32,
    texel: f32,
    skip: i32,
    first_marched: i32,
    last_marched: i32,
    reads_diagonals: u32,
    lag: i32,
    slope: f32,
    first_leg: u32,
    legs: u32,
    window_first: i32,
    window_last: i32,
    window_from: f32,
    window_to: f32,
    window_lines: u32,
    first_node: u32,
    nodes: u32,
}

// As `PlainLeg`.
struct Leg {
    lines: u32,
    first_line: f32,
    step: f32,
    first_across: f32,
    first_along: f32,
    columns: i32,
    all_rows: i32,
    first_row: i32,
    rows: i32,
    inner: f32,
    outer: f32,
    corner_x: i32,
    corner_y: i32,
    first_tile: u32,
    tiles_across: u32,
    stacks: u32,
    depth: u32,
}

// As `Counting`.
struct Counting {
    weights: array<f32, 4>,
    tables: array<u32, 4>,
    altitude: f32,
    seconds: f32,
    begins: f32,
    ends: f32,
}

struct Sweep {
    lines: Lines,
    counting: Counting,
    east: f32,
    north: f32,
    least: f32,
    enough: f32,
}

// Ground on a line: its lowered height, its metres sunward of the block's centre, and the hull's vertex beneath it.
struct Node {
    height: f32,
    sunward: f32,
    next: u32,
}

@group(0) @binding(0) var<uniform> job: Dispatch;
@group(0) @binding(1) var<storage, read> tiles: array<f32>;
@group(0) @binding(2) var<storage, read_write> nodes: array<Node>;
@group(0) @binding(3) var<storage, read_write> sums: array<f32>;
// They begin with the place of each of the block's tiles among `tiles`.
@group(0) @binding(4) var<storage, read> words: array<u32>;
@group(0) @binding(5) var<storage, read> sweeps: array<Sweep>;
@group(0) @binding(6) var<storage, read> legs: array<Leg>;
// The boxes of the hierarchies, two to each, and then their parts, three to each.
@group(0) @binding(7) var<storage, read> shapes: array<vec4u>;

fn number(index: u32) -> f32 {
    return bitcast<f32>(words[index]);
}

fn pair(index: u32) -> vec2f {
    return vec2f(number(index), number(index + 1));
}

// Unlike `mix`, it gives the first number exactly at a share of 0, even if the second is a void.
fn blend(first: f32, second: f32, share: f32) -> f32 {
    return first + (second - first) * share;
}

// How far below a sea-level plane ground lies at a distance, as light sees it.
fn drop_at(metres: f32) -> f32 {
    return metres * metres * (0.5 / OPTICAL_RADIUS);
}
