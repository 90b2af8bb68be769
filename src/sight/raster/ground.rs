//! The points of one block, each with its eye on what it stands on.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use glam::{UVec2, Vec2};

use super::{block_sky::BlockSky, plan::Located, surface::Surface};
use crate::{
    geo::TileId,
    parallel,
    terrain::{Foliage, Tile},
    visibility::{
        Patch,
        lanes::{LANES, Lanes, each},
        packets::{Footing, Layer, Obstacles, Packet},
        sweeps::{Axis, BlockRings, Group, Points},
    },
};

/// An eye under a canopy is put so deep that every skyline stands at the zenith.
const BURIED: f32 = -1e12;

/// Heights that stand so many metres above the bare ground are a building, in which nobody stands.
const LOWEST_BUILDING: f32 = 2.0;

/// The points that are worth a thread.
const RUN: usize = 1 << 14;

/// Which gradients are needed.
#[derive(Clone, Copy, PartialEq)]
pub enum Slopes {
    None,
    /// That of the face that each point lies on.
    OfFaces,
    /// The same for drawing relief, in pixels of so many texels.
    OfRelief(f64),
}

/// What has been read for a block, and where its eyes are to be.
pub struct Loaded {
    pub patch: Patch,
    pub tiles: HashMap<TileId, Arc<Tile>>,
    /// The bare ground of the first ring, if it is needed and is not in `tiles`.
    pub bare: Option<HashMap<TileId, Arc<Tile>>>,
    pub obstacles: Option<(Obstacles, Footing)>,
    pub foliage: Foliage,
    /// In metres.
    pub height: f64,
    pub is_from_ground: bool,
    /// Whether [`Ground::buildings`] is wanted.
    pub marks_buildings: bool,
    /// As [`Points::eyes_differ`].
    pub eyes_differ: bool,
}

/// A block's points and the terrain around them: all that does not change with the sun.
pub struct Ground {
    pub around: BlockRings,
    pub block_sky: BlockSky,
    /// Each point in texels from the block's centre, and the corners of a rectangle around those.
    pub places: Vec<Vec2>,
    pub corners: [Vec2; 2],
    /// Metres above sea level, or NaN on unknown ground and inside a building.
    pub eyes: Vec<f32>,
    /// The numbers of the points that are inside a building, in order.
    pub indoors: Vec<u32>,
    /// The surface's rise over run toward true east and south, if it was asked for.
    pub gradients: Vec<Vec2>,
    /// The metres from the ground to the roof that each point is on (2 inside an outline), or 0, if that was asked for.
    pub buildings: Vec<f32>,
    pub town: Option<Town>,
    /// As [`Points`] has them.
    pub height: f32,
    pub eyes_differ: bool,
    points: [OnceLock<Points>; 2],
}

/// The buildings and trees around a block, and its points in packets of four by four.
pub struct Town {
    pub obstacles: Obstacles,
    /// That of its crowns, if it has any.
    pub foliage: Option<Foliage>,
    /// Each point in metres east and south of the block's centre.
    pub offsets: Vec<Vec2>,
    pub packets: Vec<Packet>,
    /// The same points as a tally takes them.
    pub groups: Vec<Group>,
    /// For each lane of each packet, the number of its point. The last of a packet is repeated to fill it.
    pub numbers: Vec<u32>,
}

/// What one point stands on.
#[derive(Clone, Copy, Default)]
struct Stand {
    eye: f32,
    is_indoors: bool,
    /// That of a roof.
    gradient: Option<Vec2>,
}

impl Ground {
    /// Returns it with the column and row of each point.
    pub fn new(loaded: Loaded, located: Located, slopes: Slopes) -> (Vec<UVec2>, Self) {
        let Loaded { patch, tiles, bare, obstacles, foliage, height, is_from_ground, marks_buildings, eyes_differ } =
            loaded;
        let (Located { indices, mut places, mut corners, steps, offsets }, height) = (located, height as f32);
        let around = BlockRings::new(patch, tiles);
        let surface = Surface::new(&around, corners, slopes, &steps);
        surface.move_to_footholds(&mut places, &mut corners);
        let (mut eyes, mut indoors) = (vec![0.0; places.len()], Vec::new());
        parallel::for_each_run(&mut eyes, RUN, |run, eyes| surface.levels(&places[run * RUN..], eyes));
        let floors = bare.map(|tiles| {
            let mut floors = eyes.clone();
            Surface::new(&BlockRings::new(patch, tiles), corners, Slopes::None, &[]).levels(&places, &mut floors);
            floors
        });
        let solid_at = |point: usize| {
            let solid =
                floors.as_ref().map_or(0.0, |floors| eyes[point] - surface.cover(places[point]) - floors[point]);
            if solid > LOWEST_BUILDING { solid } else { 0.0 }
        };
        let mut buildings: Vec<_> = (0..if marks_buildings { places.len() } else { 0 }).map(solid_at).collect();
        if is_from_ground || surface.has_cover() {
            let floors = floors.filter(|_| is_from_ground).unwrap_or_else(|| eyes.clone());
            for (number, ((level, floor), &place)) in (0..).zip(eyes.iter_mut().zip(floors).zip(&places)) {
                let cover = surface.cover(place);
                let solid = *level - cover - floor;
                if solid > LOWEST_BUILDING.max(height) {
                    indoors.push(number);
                }
                // What is lower than a building is stood on, since it would bury an eye on the ground.
                *level = if height < cover { BURIED } else { *level - cover - solid.clamp(0.0, height) };
            }
        }
        eyes.iter_mut().for_each(|eye| *eye += height);
        let mut gradients = surface.gradients(&places, slopes, &steps);

        let town = obstacles.map(|(obstacles, footing)| {
            let numbers = in_packets(&indices, &eyes);
            let stand = |numbers: &[u32; LANES]| {
                let points = numbers.map(|number| offsets[number as usize]);
                stands(&footing, points, numbers.map(|number| eyes[number as usize]), height, is_from_ground)
            };
            let found = parallel::collect(numbers.len(), |packet| stand(&numbers[packet]));
            for (&number, stand) in numbers.as_flattened().iter().zip(found.as_flattened()) {
                if let Some(metres) = buildings.get_mut(number as usize) {
                    *metres += if stand.is_indoors { LOWEST_BUILDING } else { stand.eye - eyes[number as usize] };
                }
                eyes[number as usize] = stand.eye;
                indoors.extend(stand.is_indoors.then_some(number));
                gradients.get_mut(number as usize).into_iter().zip(stand.gradient).for_each(|(own, roof)| *own = roof);
            }
            obstacles
        });
        indoors.sort_unstable();
        indoors.dedup();
        indoors.iter().for_each(|&number| eyes[number as usize] = f32::NAN);
        let town =
            town.map(|obstacles| Town::new(obstacles, foliage, in_packets(&indices, &eyes), offsets, &places, &eyes));

        let block_sky = BlockSky::new(&around, height.into());
        let points = Default::default();
        (
            indices,
            Self {
                around,
                block_sky,
                places,
                corners,
                eyes,
                indoors,
                gradients,
                buildings,
                town,
                height,
                eyes_differ,
                points,
            },
        )
    }

    /// The ground of points whose `eyes` are given, in an order in which neighbours follow each other. `offsets` are as
    /// in [`Town`]. An eye within half a metre beneath the surface is lifted to its `clearance` above that.
    pub fn of_eyes(
        around: BlockRings,
        obstacles: Option<(Obstacles, Foliage)>,
        Located { mut places, mut corners, offsets, .. }: Located,
        (mut eyes, clearance): (Vec<f32>, f32),
    ) -> Self {
        let (surface, mut floors) = (Surface::new(&around, corners, Slopes::None, &[]), eyes.clone());
        surface.move_to_footholds(&mut places, &mut corners);
        surface.levels(&places, &mut floors);
        let mut highest = 0.0;
        for (eye, floor) in eyes.iter_mut().zip(floors).filter(|(eye, floor)| **eye > floor - 0.5) {
            *eye = eye.max(floor + clearance);
            highest = f32::max(highest, *eye - floor);
        }
        let packet = |first: usize| each(|lane| (first + lane).min(eyes.len() - 1) as u32);
        let numbers = (0..eyes.len()).step_by(LANES).map(packet).collect();
        let town =
            obstacles.map(|(obstacles, foliage)| Town::new(obstacles, foliage, numbers, offsets, &places, &eyes));
        let (block_sky, (indoors, gradients, buildings, points)) =
            (BlockSky::new(&around, highest.into()), Default::default());
        Self {
            around,
            block_sky,
            places,
            corners,
            eyes,
            indoors,
            gradients,
            buildings,
            town,
            height: 0.0,
            eyes_differ: true,
            points,
        }
    }

    /// As [`Obstacles::layers`].
    pub fn layers(&self) -> &[Layer] {
        self.town.as_ref().map_or(&[Layer::Ground], |town| &town.obstacles.layers)
    }

    /// The points in the order in which a sweep along an axis meets them.
    pub fn points(&self, axis: Axis) -> &Points {
        self.points[axis as usize]
            .get_or_init(|| Points::new(axis, &self.places, &self.eyes, self.height, self.eyes_differ))
    }
}

/// What a packet's points stand on, if their eyes would be at some levels without the buildings.
fn stands(
    footing: &Footing,
    points: [Vec2; LANES],
    eyes: [f32; LANES],
    height: f32,
    is_from_ground: bool,
) -> [Stand; LANES] {
    let mut stands = eyes.map(|eye| Stand { eye, ..Stand::default() });
    if is_from_ground {
        stands
            .iter_mut()
            .zip(footing.are_inside(&points, &eyes))
            .for_each(|(stand, is_inside)| stand.is_indoors = is_inside);
        return stands;
    }
    for (stand, roof) in stands.iter_mut().zip(footing.roofs(&points)) {
        if let Some(roof) = roof.filter(|roof| roof.level + height > stand.eye) {
            (stand.eye, stand.gradient) = (roof.level + height, Some(roof.gradient));
        }
    }
    stands
}

/// The numbers of the points that have an eye, in squares of four columns and four rows.
fn in_packets(indices: &[UVec2], eyes: &[f32]) -> Vec<[u32; LANES]> {
    let (first, last) = indices.iter().fold((UVec2::MAX, UVec2::MIN), |(min, max), &at| (min.min(at), max.max(at)));
    let squares = (last - first) / 4 + 1;
    let mut packets = vec![([0; LANES], 0); squares.element_product() as usize];
    for (number, index) in (0..).zip(indices).filter(|&(number, _)| !eyes[number as usize].is_nan()) {
        let square = (index - first) / 4;
        let (numbers, count) = &mut packets[(square.y * squares.x + square.x) as usize];
        numbers[*count..].fill(number);
        *count += 1;
    }
    packets.into_iter().filter(|&(_, count)| count > 0).map(|(numbers, _)| numbers).collect()
}

impl Town {
    fn new(
        obstacles: Obstacles,
        foliage: Foliage,
        numbers: Vec<[u32; LANES]>,
        offsets: Vec<Vec2>,
        places: &[Vec2],
        eyes: &[f32],
    ) -> Self {
        let both = |numbers: &[u32; LANES]| {
            let lanes = |value: &dyn Fn(usize) -> f32| Lanes(each(|lane| value(numbers[lane] as usize)));
            let eye = lanes(&|number| eyes[number]);
            let packet =
                Packet { east: lanes(&|number| offsets[number].x), south: lanes(&|number| offsets[number].y), eye };
            (packet, Group { across: lanes(&|number| places[number].x), along: lanes(&|number| places[number].y), eye })
        };
        let (packets, groups) = numbers.iter().map(both).unzip();
        let foliage = obstacles.layers.contains(&Layer::Crowns).then_some(foliage);
        Self { obstacles, foliage, offsets, packets, groups, numbers: numbers.into_flattened() }
    }
}
