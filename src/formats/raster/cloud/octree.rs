//! COPC on a server: an octree whose upper nodes hold a thinned copy of the cloud. Only the nodes that are needed for
//! some cells are fetched. The specification is at <https://copc.io>.

use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};

use super::{
    classes::{Class, Counts},
    las_file::{CUT_SHORT, Chunk, LasFile},
    layout::Layout,
    tally::Point,
};
use crate::terrain::cache::Cache;

/// The decoded points that are kept: 96 MB.
const CACHED_POINTS: usize = 6_000_000;

/// The bytes of an entry in a page of the hierarchy, the most bytes of a page, and the most pages within each other.
const ENTRY: usize = 32;
const MAX_PAGE: u64 = 32 << 20;
const MAX_NESTING: usize = 32;

/// The most pages and nodes that some cells may lie in.
const MAX_VISITS: usize = 20_000;

/// What the `copc` record says.
#[derive(Clone, Copy)]
pub struct Root {
    centre: DVec2,
    half_size: f64,
    /// The distance between the points of the root node. It halves with each depth.
    spacing: f64,
    /// The offset and the length of the first page of the hierarchy.
    page: (u64, u64),
}

impl Root {
    pub fn read(record: &[u8]) -> Option<Self> {
        let &[x, y, _, half_size, spacing, offset, length] = record.as_chunks().0.first_chunk()?;
        let [x, y, half_size, spacing] = [x, y, half_size, spacing].map(f64::from_le_bytes);
        let page = (u64::from_le_bytes(offset), u64::from_le_bytes(length));
        (half_size > 0.0 && spacing > 0.0).then_some(Self { centre: DVec2::new(x, y), half_size, spacing, page })
    }
}

/// A node with its points, or a further page of the hierarchy.
#[derive(Clone, Copy)]
struct Node {
    depth: i32,
    /// Its column and row from the south-west.
    place: IVec2,
    offset: u64,
    length: u64,
    /// -1 for a page.
    points: i32,
}

pub struct Octree {
    file: Arc<LasFile>,
    root: Root,
    pages: Cache<Arc<Vec<Node>>, u64>,
    decoded: Cache<Arc<(Vec<Point>, Counts)>, u64>,
}

impl Octree {
    pub fn new(file: Arc<LasFile>, root: Root) -> Self {
        let decoded = Cache::weighing(CACHED_POINTS, |node: &Arc<(Vec<_>, _)>| node.0.len() + 1000);
        Self { file, root, pages: Cache::weighing(1 << 21, |page: &Arc<Vec<_>>| page.len() + 64), decoded }
    }

    /// Has the root node fetched, which opening a cloud reads.
    pub fn look_ahead(&self) -> Result<(), String> {
        let nodes = self.nodes(0, |_| true)?;
        nodes.iter().try_for_each(|node| self.bytes(node.offset, node.length).map(drop))
    }

    /// The counts of the root node, which is a sample of the whole.
    pub fn sample(&self, layout: &Layout) -> Result<Counts, String> {
        let mut counts = Counts::default();
        for node in self.nodes(0, |_| true)? {
            counts.add(&self.points(node, layout)?.1);
        }
        Ok(counts)
    }

    /// Calls `take` with the points of the nodes that reach between two cells of level 0. Level 0 gets them down to
    /// half a cell apart or closer. A coarser `level` gets those that are most nearly a cell apart.
    pub fn visit(
        &self,
        layout: &Layout,
        level: u32,
        [min, end]: [UVec2; 2],
        mut take: impl FnMut(&[Point]),
    ) -> Result<(), String> {
        let cell = layout.step().x * f64::from(1 << level);
        let halvings = (self.root.spacing / cell).log2();
        let depth = if level == 0 { halvings.ceil() + 1.0 } else { halvings.round() }.max(0.0) as i32;
        let reaches = |node: &Node| {
            let side = 2.0 * self.root.half_size * 0.5f64.powi(node.depth);
            let corner = self.root.centre - self.root.half_size + node.place.as_dvec2() * side;
            let [first, last] = layout.cells_of(corner, corner + side);
            first.cmplt(end.as_dvec2()).all() && last.cmpgt(min.as_dvec2()).all()
        };
        // All are asked for before one may fail, so that they are fetched together.
        let mut outcome = Ok(());
        for node in self.nodes(depth, reaches)? {
            outcome = outcome.and(self.points(node, layout).map(|decoded| take(&decoded.0)));
        }
        outcome
    }

    fn bytes(&self, offset: u64, length: u64) -> Result<Vec<u8>, String> {
        self.file.content.open()?.piece(offset, length).map_err(|_| CUT_SHORT.into())
    }

    /// The nodes with points down to a `depth` that are `wanted`.
    fn nodes(&self, depth: i32, wanted: impl Fn(&Node) -> bool) -> Result<Vec<Node>, String> {
        let (mut found, mut pages, mut visits) = (Vec::new(), vec![self.root.page], 0);
        for _ in 0..MAX_NESTING {
            let read: Vec<_> = pages.drain(..).map(|page| self.page(page)).collect();
            for page in read {
                for node in page?.iter().filter(|node| node.depth <= depth && node.points != 0 && wanted(node)) {
                    if node.points < 0 {
                        pages.push((node.offset, node.length))
                    } else {
                        found.push(*node)
                    }
                    visits += 1;
                    if visits > MAX_VISITS {
                        return Err(CUT_SHORT.into());
                    }
                }
            }
            if pages.is_empty() {
                return Ok(found);
            }
        }
        Err(CUT_SHORT.into())
    }

    fn page(&self, (offset, length): (u64, u64)) -> Result<Arc<Vec<Node>>, String> {
        if let Some(known) = self.pages.peek(offset) {
            return Ok(known);
        } else if length > MAX_PAGE {
            return Err(CUT_SHORT.into());
        }
        let node = |entry: &[u8; ENTRY]| {
            let word = |index: usize| i32::from_le_bytes(entry.as_chunks().0[index]);
            let (offset, length) = (u64::from_le_bytes(entry.as_chunks().0[2]), word(6).unsigned_abs().into());
            Node { depth: word(0), place: IVec2::new(word(1), word(2)), offset, length, points: word(7) }
        };
        let nodes = self.bytes(offset, length)?.as_chunks().0.iter().map(node).collect();
        Ok(self.pages.or_insert(offset, || Arc::new(nodes)))
    }

    fn points(&self, node: Node, layout: &Layout) -> Result<Arc<(Vec<Point>, Counts)>, String> {
        if let Some(known) = self.decoded.peek(node.offset) {
            return Ok(known);
        }
        let chunk = Chunk { offset: node.offset, length: node.length, points: node.points as u64 }.checked()?;
        let (points, counts) = self.file.decode(&self.bytes(chunk.offset, chunk.length)?, chunk.points, layout)?;
        if 2 * counts.of(Class::Stray) > chunk.points {
            return Err(CUT_SHORT.into());
        }
        Ok(self.decoded.or_insert(node.offset, || Arc::new((points, counts))))
    }
}
