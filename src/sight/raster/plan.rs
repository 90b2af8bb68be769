//! Between the caller's cells and the world's blocks: which points each block has, and which windows they fill.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec2, I64Vec2, UVec2, Vec2};

use crate::{
    geo::{Area, Cells, DataGrid, WINDOW_SIZE, snapped, texels_at},
    parallel,
    visibility::{Patch, packets::Frame},
};

/// Wider rasters are made in upright panes of so many values a row, which bounds the windows that wait unfinished.
const PANE: u32 = 1 << 17;

/// A block with more points than this along a side is shaded in parts, which bounds its memory.
const MAX_POINTS: f64 = 1280.0;
const PART: u32 = 1024;

/// A finished square of a raster. All but those at the last columns and rows are [`WINDOW_SIZE`] cells a side.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Window {
    /// Its first column and row.
    pub offset: UVec2,
    /// Its columns and rows.
    pub size: UVec2,
    /// Row by row, with the bands of a cell side by side. No-data is NaN.
    pub values: Vec<f32>,
    /// How many of its cells lie on unknown ground.
    pub unknown: usize,
    /// For each cell, whether its ground is known. One that has no value even so is inside a building, or has no sun.
    pub has_ground: Vec<bool>,
}

/// The side of a block in texels: 1,024, but no more than a 64th of the world, so that its points share one sky.
pub fn block_side(zoom: u8) -> f64 {
    (texels_at(zoom) / 64.0).min(1024.0)
}

/// The points of some windows that lie in one block.
#[derive(Clone)]
pub struct Job {
    pub patch: Patch,
    /// The first cell of each window.
    pub windows: Vec<UVec2>,
}

/// The points of a job.
#[derive(Default)]
pub struct Located {
    /// Each one's column and row among all points.
    pub indices: Vec<UVec2>,
    /// In texels from the block's centre.
    pub places: Vec<Vec2>,
    /// The least and the most of those.
    pub corners: [Vec2; 2],
    /// The texels to the next column and to the next row, if they were asked for.
    pub steps: Vec<[Vec2; 2]>,
    /// The metres east and south of the block's centre, if they were asked for.
    pub offsets: Vec<Vec2>,
}

/// A raster's cells, and the points at which they are judged.
#[derive(Clone)]
pub struct Layout {
    pub cells: Cells,
    /// A finer grid, with `parts` of its cells in each of the raster's. Its positions are those of the blocks.
    pub points: Cells,
    pub parts: UVec2,
    /// Any patch at the zoom that is swept.
    pub patch: Patch,
    /// The raster's own grid that blocks are cut from, in place of the Mercator square.
    pub grid: Option<DataGrid>,
    /// A block's side in texels.
    side: f64,
}

impl Layout {
    /// Blocks are no wider than `most` Mercator units, if they can be so small.
    pub fn new(cells: Cells, parts: UVec2, patch: Patch, grid: Option<DataGrid>, most: f64) -> Self {
        let points = grid.as_ref().map_or_else(|| cells.clone(), |grid| cells.on(grid)).divided(parts);
        let side = block_side(patch.zoom).min((most * patch.texels()).max(8.0));
        Self { cells, points, parts, patch, grid, side }
    }

    /// So many of its cells from a column and row on.
    pub fn cropped(&self, offset: UVec2, size: UVec2) -> Self {
        let (cells, points) =
            (self.cells.cropped(offset, size), self.points.cropped(offset * self.parts, size * self.parts));
        Self { cells, points, ..self.clone() }
    }

    /// The texels from one point to the next in its row.
    pub fn pixel(&self) -> f64 {
        self.points.cell().x * self.patch.texels()
    }

    /// The texels of all its blocks.
    pub fn texels(&self) -> f64 {
        let [first, last] = self.blocks(UVec2::ZERO, self.points.size());
        (last - first + 1).as_dvec2().element_product() * self.side.powi(2)
    }

    fn window_size(&self, offset: UVec2) -> UVec2 {
        (self.cells.size() - offset).min(UVec2::splat(WINDOW_SIZE))
    }

    /// The blocks that the points from one column and row up to another may lie in: the first and the last.
    fn blocks(&self, from: UVec2, end: UVec2) -> [I64Vec2; 2] {
        let (min, max) = self.points.extent(from.as_dvec2() + 0.5, end.as_dvec2() - 0.5);
        [min, max].map(|at| (snapped(at * self.patch.texels()) / self.side).floor().as_i64vec2())
    }

    /// The jobs for the `wanted` windows, from the north.
    pub fn jobs(&self, bands: usize, wanted: impl Fn(UVec2) -> bool) -> Vec<Job> {
        let side = self.side / self.patch.texels();
        let crowded = side / self.points.cell().element_product().sqrt() > MAX_POINTS;
        let (size, mut jobs) = (self.cells.size(), BTreeMap::<_, Vec<_>>::new());
        let offsets = |end: u32| (0..end).step_by(WINDOW_SIZE as usize);
        for offset in
            offsets(size.y).flat_map(|y| offsets(size.x).map(move |x| UVec2::new(x, y))).filter(|&at| wanted(at))
        {
            let [first, last] = self.blocks(offset * self.parts, (offset + self.window_size(offset)) * self.parts);
            let part = if crowded { offset * self.parts / PART } else { UVec2::ZERO };
            // A window that is off the map still gets one job, which finds no point.
            for y in first.y..=last.y.max(first.y) {
                for x in first.x..=last.x.max(first.x) {
                    jobs.entry((offset.x / (PANE / bands as u32), y, part.y, x, part.x)).or_default().push(offset);
                }
            }
        }
        let job = |((_, y, _, x, _), windows)| {
            let corner = I64Vec2::new(x, y).as_dvec2();
            let area = Area::between(corner * side, (corner + 1.0) * side);
            Job {
                patch: self.grid.as_ref().map_or(Patch { area, ..self.patch }, |grid| Patch::of_grid(grid, area)),
                windows,
            }
        };
        jobs.into_iter().map(job).collect()
    }

    /// The points of a job, window by window. Within a row or a column they come in order.
    pub fn locate(&self, job: &Job, with_steps: bool, frame: Option<&Frame>) -> Located {
        let windows = parallel::map(&job.windows, |&offset| self.locate_window(&job.patch, offset, with_steps, frame));
        fn joined<T: Copy>(windows: &[Located], list: impl Fn(&Located) -> &[T]) -> Vec<T> {
            windows.iter().map(list).collect::<Vec<_>>().concat()
        }
        Located {
            indices: joined(&windows, |own| &own.indices),
            corners: corners(windows.iter().filter(|own| !own.places.is_empty()).flat_map(|own| own.corners)),
            places: joined(&windows, |own| &own.places),
            steps: joined(&windows, |own| &own.steps),
            offsets: joined(&windows, |own| &own.offsets),
        }
    }

    fn locate_window(&self, patch: &Patch, offset: UVec2, with_steps: bool, frame: Option<&Frame>) -> Located {
        let (texels, half) = (patch.texels(), self.side / 2.0);
        let centre = patch.area.centre.0 * texels;
        let block = (centre / self.side).floor().as_i64vec2();
        let in_mercator = frame.and(self.grid.as_ref()).map(|_| self.cells.divided(self.parts));
        let (mut located, mut left) =
            (Located::default(), vec![(offset * self.parts, (offset + self.window_size(offset)) * self.parts)]);
        while let Some((from, end)) = left.pop() {
            let ([first, last], size) = (self.blocks(from, end), end - from);
            if first.cmpgt(block).any() || last.cmplt(block).any() {
                continue;
            }
            if size.max_element() > 64 {
                // Cuts run between cells while they can, so a cell's points are added in one order in any raster.
                let in_cells = (size / self.parts).max_element() > 1;
                let unit = if in_cells { self.parts } else { UVec2::ONE };
                let axis = (size / unit).max_position();
                let (mut second, mut first_end) = (from, end);
                second[axis] += size[axis] / unit[axis] / 2 * unit[axis];
                first_end[axis] = second[axis];
                left.extend([(second, end), (from, first_end)]);
                continue;
            }
            let lattice = self.points.lattice(from.as_dvec2() - 0.5, end.as_dvec2() + 0.5);
            if located.indices.is_empty() {
                located.indices.reserve(WINDOW_SIZE.pow(2) as usize);
                located.places.reserve(WINDOW_SIZE.pow(2) as usize);
            }
            let in_mercator = in_mercator.as_ref().map(|points| points.lattice(from.as_dvec2(), end.as_dvec2()));
            for index in (from.y..end.y).flat_map(|y| (from.x..end.x).map(move |x| UVec2::new(x, y))) {
                let at = index.as_dvec2() + 0.5;
                let place = snapped(lattice.position(at) * texels) - centre;
                if place.cmpge(DVec2::splat(-half)).all() && place.cmplt(DVec2::splat(half)).all() {
                    located.indices.push(index);
                    located.places.push(place.as_vec2());
                    if let Some(frame) = frame {
                        located.offsets.push(frame.offset(in_mercator.as_ref().unwrap_or(&lattice).position(at)));
                    }
                    if with_steps && self.grid.is_none() {
                        let step = |axis: DVec2| {
                            (lattice.position(at + axis / 2.0) - lattice.position(at - axis / 2.0)) * texels
                        };
                        located
                            .steps
                            .push([DVec2::X, DVec2::Y].map(|axis| snapped(step(axis) * 64.0).as_vec2() / 64.0));
                    }
                }
            }
        }
        Located { corners: corners(located.places.iter().copied()), ..located }
    }
}

/// The least and the most of some places.
pub fn corners(places: impl Iterator<Item = Vec2>) -> [Vec2; 2] {
    places.fold([Vec2::MAX, Vec2::MIN], |[min, max], at| [min.min(at), max.max(at)])
}

/// The windows that still wait for a block.
pub struct Assembly {
    layout: Layout,
    bands: usize,
    jobs_left: HashMap<UVec2, usize>,
    drafts: HashMap<UVec2, Draft>,
}

struct Draft {
    offset: UVec2,
    size: UVec2,
    sums: Vec<f32>,
    /// For each cell, how many of its points have values, and whether any has ground.
    counts: Vec<(u32, bool)>,
}

impl Assembly {
    pub fn new(layout: Layout, bands: usize, jobs: &[Job]) -> Self {
        let mut jobs_left = HashMap::new();
        jobs.iter().flat_map(|job| &job.windows).for_each(|&offset| *jobs_left.entry(offset).or_default() += 1);
        Self { layout, bands, jobs_left, drafts: HashMap::new() }
    }

    /// How many points its windows have.
    pub fn points(&self) -> f64 {
        let points = |&offset| (self.layout.window_size(offset) * self.layout.parts).as_dvec2().element_product();
        self.jobs_left.keys().map(points).sum()
    }

    /// Takes in a job's points with their `values`, and returns the windows that this completes.
    pub fn add(&mut self, job: &Job, indices: &[UVec2], values: &[f32], has_ground: &[bool]) -> Vec<Window> {
        let (bands, parts, mut first) = (self.bands, self.layout.parts, 0);
        let mut own = Vec::new();
        for &offset in &job.windows {
            let size = self.layout.window_size(offset);
            // The points come window by window.
            let count =
                indices[first..].partition_point(|index| (index / parts).wrapping_sub(offset).cmplt(size).all());
            let left = self.jobs_left.entry(offset).and_modify(|left| *left -= 1).or_default();
            let draft =
                self.drafts.remove(&offset).unwrap_or(Draft { offset, size, sums: Vec::new(), counts: Vec::new() });
            own.push((draft, first..first + count, *left == 0));
            first += count;
        }
        parallel::for_each_run(&mut own, 1, |_, own| {
            let (draft, points, is_last) = &mut own[0];
            if points.start == points.end && !*is_last {
                return;
            }
            draft.add(
                parts,
                &indices[points.clone()],
                (&values[points.start * bands..], bands),
                &has_ground[points.start..],
            );
            if *is_last {
                draft.take_means(bands);
            }
        });
        let (finished, waiting): (Vec<_>, Vec<_>) = own.into_iter().partition(|&(.., is_last)| is_last);
        self.drafts.extend(waiting.into_iter().map(|(draft, ..)| (draft.offset, draft)));
        let window = |(Draft { offset, size, sums, counts }, ..): (Draft, _, _)| Window {
            offset,
            size,
            values: sums,
            unknown: counts.iter().filter(|(_, known)| !known).count(),
            has_ground: counts.iter().map(|&(_, known)| known).collect(),
        };
        finished.into_iter().map(window).collect()
    }
}

impl Draft {
    fn add(&mut self, parts: UVec2, indices: &[UVec2], (values, bands): (&[f32], usize), has_ground: &[bool]) {
        let cells = self.size.element_product() as usize;
        self.sums.resize(cells * bands, 0.0);
        self.counts.resize(cells, (0, false));
        for ((index, values), has_ground) in indices.iter().zip(values.chunks_exact(bands)).zip(has_ground) {
            let cell = if parts == UVec2::ONE { *index } else { index / parts } - self.offset;
            let cell = (cell.y * self.size.x + cell.x) as usize;
            self.counts[cell].1 |= has_ground;
            if !values[0].is_nan() {
                self.counts[cell].0 += 1;
                self.sums[cell * bands..].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
            }
        }
    }

    fn take_means(&mut self, bands: usize) {
        for (sums, &(count, _)) in self.sums.chunks_exact_mut(bands).zip(&self.counts).filter(|cell| cell.1.0 != 1) {
            sums.iter_mut().for_each(|sum| *sum = if count == 0 { f32::NAN } else { *sum / count as f32 });
        }
    }
}
