//! A block as work for a GPU. The kernels in `shaders/compute` do what the CPU's do, from the same numbers.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};

use super::{
    ground::Ground,
    tally::{Counting, Kernel, LEVEL, Lookup, Tally},
};
use crate::{
    compute::{Dispatch, Gpu, Work},
    geo::OPTICAL_RADIUS,
    parallel,
    platform::Task,
    sun::DISC_RADIUS,
    terrain::Tile,
    visibility::{
        BESIDE_EYE,
        packets::{self, Layer, ZENITH},
        sweeps::{self, Aim, PlainLines, PlainSweeps},
    },
};

const KERNELS: [&str; 4] = [
    include_str!(concat!(env!("OUT_DIR"), "/buffers.wgsl")),
    include_str!(concat!(env!("OUT_DIR"), "/sweep.wgsl")),
    include_str!(concat!(env!("OUT_DIR"), "/obstacles.wgsl")),
    include_str!(concat!(env!("OUT_DIR"), "/tally.wgsl")),
];

/// The threads of a workgroup.
const GROUP: u32 = 64;

/// The bytes of a node.
const NODE_SIZE: usize = 12;

/// The most rays that one dispatch sends through buildings and trees, and the most sweeps in one. A weak GPU then
/// stays well within the two seconds that Windows allows.
const MOST_RAYS: usize = 8 << 20;
const MOST_SWEEPS: usize = 64;

/// `Dispatch` in `buffers.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniform {
    first_sweep: u32,
    sweeps: u32,
    leg: u32,
    points: u32,
    sky: [f32; 6],
    sea: f32,
    height: f32,
    eyes_differ: u32,
    lookup: Lookup,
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
    layers: u32,
    first_part: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sweep {
    lines: PlainLines,
    counting: Counting,
    east: f32,
    north: f32,
    least: f32,
    enough: f32,
}

/// The kernels for one kind of work. What it does not need is compiled away.
fn source(ground: &Ground, tally: &dyn Tally) -> String {
    let has_hulls = matches!(tally.directions()[0].aim, Aim::Sector(_));
    let mut source = format!(
        "const MEASURE = {}; const COLUMNS = {}u; const HAS_HULLS = {has_hulls}; const IS_ON_GRID = {};\n\
         const HAS_OBSTACLES = {};\n",
        tally.kernel().0 as u32,
        tally.empty().len(),
        ground.around.patch.on_grid.is_some(),
        ground.town.is_some(),
    );
    let measures = [
        ("SECONDS", Kernel::Seconds),
        ("DISC", Kernel::Disc),
        ("FIRST_AND_LAST", Kernel::FirstAndLast),
        ("HOURS", Kernel::Hours),
        ("SKY", Kernel::Sky),
        ("ENERGY", Kernel::Energy),
    ];
    let layers = [("SOLIDS", Layer::Solids), ("EVERGREENS", Layer::Evergreens), ("CROWNS", Layer::Crowns)];
    let numbers = [
        ("OPTICAL_RADIUS", OPTICAL_RADIUS as f32),
        ("DISC_RADIUS", DISC_RADIUS.0 as f32),
        ("LEVEL", LEVEL as f32),
        ("LOWEST_GROUND", Tile::LOWEST),
        ("BESIDE_EYE", BESIDE_EYE),
    ];
    let constants = (measures.into_iter().map(|(name, kernel)| (name, format!("{}", kernel as u32))))
        .chain(layers.map(|(name, layer)| (name, format!("{}u", layer as u32))))
        .chain(numbers.map(|(name, number)| (name, format!("{number:?}"))))
        .chain(sweeps::shared_constants())
        .chain(packets::shared_constants());
    source.extend(constants.map(|(name, value)| format!("const {name} = {value};\n")));
    source + &KERNELS.concat()
}

/// A buffer of words in pieces.
struct Words<'a> {
    pieces: Vec<&'a [u8]>,
    count: usize,
}

impl<'a> Words<'a> {
    /// Returns the index of the first.
    fn add<T: Pod>(&mut self, values: &'a [T]) -> u32 {
        self.pieces.push(cast_slice(values));
        let count = self.count + size_of_val(values) / 4;
        std::mem::replace(&mut self.count, count) as u32
    }
}

/// Queues all of a tally's directions, of which there must be some. The task gives the sums of each point.
pub fn submit(gpu: &Gpu, ground: &Ground, tally: &dyn Tally) -> Task<'static, Result<Vec<f32>, String>> {
    let mut plain = PlainSweeps::new(&ground.around, ground.corners, ground.height > 0.0 || ground.eyes_differ);
    let indices: Vec<_> = (0..tally.directions().len()).collect();
    let (mut all, mut tables) = (Vec::new(), Vec::new());
    let counted = parallel::map(&indices, |&index| tally.counting(index, ground.layers()));
    for (&direction, (mut counting, own_tables)) in tally.directions().iter().zip(counted) {
        for (&layer, table) in ground.layers().iter().zip(own_tables) {
            counting.tables[layer as usize] = tables.len() as u32;
            tables.extend(table);
        }
        let (east, north) = direction.azimuth.radians().sin_cos();
        let enough = if let Aim::Sun { hiding, .. } = direction.aim { hiding as f32 } else { ZENITH };
        let (lines, least) = (plain.add(direction), direction.least as f32);
        all.push(Sweep { lines, counting, east: east as f32, north: north as f32, least, enough });
    }

    let mut words = Words { pieces: Vec::new(), count: plain.tiles.len() };
    let mut block = Uniform {
        points: ground.places.len() as u32,
        sky: ground.block_sky.numbers(),
        sea: ground.around.sea(),
        height: ground.height,
        eyes_differ: ground.eyes_differ.into(),
        lookup: tally.kernel().1,
        places: words.add(&ground.places),
        eyes: words.add(&ground.eyes),
        gradients: words.add(if tally.kernel().0 == Kernel::Energy { &ground.gradients } else { &[] }),
        tables: words.add(&tables),
        ..Uniform::zeroed()
    };
    let trees = ground.town.iter().flat_map(|town| &town.obstacles.bvhs.trees);
    let trees: Vec<_> =
        trees.map(|tree| [tree.root, tree.layer as u32, tree.range[0].to_bits(), tree.range[1].to_bits()]).collect();
    let (mut shapes, mut most) = (Vec::new(), MOST_SWEEPS);
    let mut order: Vec<_> = ground.town.iter().flat_map(|town| town.numbers.iter().copied()).collect();
    order.dedup();
    if let Some(town) = &ground.town {
        let packets::Obstacles { bvhs, woods, layers } = &town.obstacles;
        (block.points, block.order, block.offsets) = (order.len() as u32, words.add(&order), words.add(&town.offsets));
        (block.trees, block.tree_count, block.first_part) =
            (words.add(&trees), trees.len() as u32, 2 * bvhs.nodes.len() as u32);
        block.layers = layers.iter().map(|&layer| 1 << layer as u32).sum();
        if let Some(woods) = woods {
            (block.runs, block.run_count, block.woods) =
                (words.add(&woods.runs), woods.runs.len() as u32, words.add(&woods.values));
            block.layers |= u32::from(woods.has_evergreens) << 4;
        }
        shapes = vec![cast_slice(&bvhs.nodes), cast_slice(&bvhs.parts)];
        most = (MOST_RAYS / order.len().max(1)).clamp(1, MOST_SWEEPS);
    }

    let (mut batches, mut scratch, mut first) = (Vec::new(), 0, 0);
    while first < all.len() {
        // No node has the index 0.
        let (mut nodes, mut end) = (1, first);
        let fits = |nodes: u32| nodes as usize * NODE_SIZE <= gpu.driver.largest_buffer();
        while end < all.len().min(first + most) && (end == first || fits(nodes + all[end].lines.nodes)) {
            all[end].lines.first_node = nodes;
            (nodes, end) = (nodes + all[end].lines.nodes, end + 1);
        }
        let uniform = Uniform { first_sweep: first as u32, sweeps: (end - first) as u32, ..block };
        batches.push(dispatches(uniform, &all[first..end], &plain));
        (scratch, first) = (scratch.max(nodes as usize), end);
    }
    gpu.submit(Work {
        source: source(ground, tally),
        tiles: plain.tiles.clone(),
        inputs: [words.pieces, vec![cast_slice(&all)], vec![cast_slice(&plain.legs)], shapes],
        scratch_size: scratch * NODE_SIZE,
        result_length: ground.places.len() * tally.empty().len(),
        batches,
    })
}

/// Takes the lines of some sweeps through their legs, the coarsest first, and then shades the points.
fn dispatches(uniform: Uniform, sweeps: &[Sweep], plain: &PlainSweeps<'_>) -> Vec<Dispatch> {
    let through = |leg: u32| {
        let own = sweeps.iter().filter(|sweep| leg < sweep.lines.legs);
        let lines = own.map(|sweep| plain.legs[(sweep.lines.first_leg + leg) as usize].lines).max().unwrap_or(0);
        let groups = [lines.div_ceil(GROUP), sweeps.len() as u32];
        Dispatch { kernel: "sweep", groups, uniform: bytes_of(&Uniform { leg, ..uniform }).into() }
    };
    let legs = sweeps.iter().map(|sweep| sweep.lines.legs).max().unwrap_or(0);
    let shade =
        Dispatch { kernel: "shade", groups: [uniform.points.div_ceil(GROUP), 1], uniform: bytes_of(&uniform).into() };
    (0..legs).rev().map(through).chain([shade]).collect()
}
