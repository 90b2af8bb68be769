//! One block of an image, from its tiles to its pixels.

use std::{collections::HashMap, f32::consts::PI, sync::Arc};

use glam::{DVec2, UVec2};

use super::{
    ceiling::{Ceiling, Frame},
    mosaic::{LANES, Lanes, Mosaic, lanes},
    pixels::{Ground, Pass, Slopes, shade_row},
};
use crate::{
    geo::{Degrees, Mercator, TileId, sea_horizon_slope},
    parallel,
    sight::ray::{Layer, Ray, Surroundings},
    sun::{DISC_RADIUS, Sun},
    sweep::{Block, Relief, Ring, Sweep},
    terrain::{Terrain, TerrainError, Tile},
};

/// Hours are summed in whole tenths of a second, so that a year's sum is exact in any order.
const TICKS_PER_HOUR: f64 = 36_000.0;

/// A block with the tiles that can shade it, for either back end.
pub struct BlockTerrain {
    /// The block.
    pub block: Block,
    /// The tiles of its rings.
    pub tiles: HashMap<TileId, Arc<Tile>>,
}

impl BlockTerrain {
    /// Reads the tiles.
    pub async fn load(terrain: &Terrain, block: Block) -> Result<Self, TerrainError> {
        let tiles = terrain.tiles(block.patch.rings().iter().flat_map(|ring| ring.tiles.ids())).await?;
        Ok(Self { block, tiles })
    }

    /// Takes the sun from pixels that lie under a canopy.
    pub fn apply_cover(&self, values: &mut [f32]) {
        if self.tiles.values().all(|tile| tile.cover().is_none()) {
            return;
        }
        let (layer, pixels) = (Layer::new(self.block.patch.rings()[0].tiles, &self.tiles), self.block.pixels);
        parallel::for_each_run(values, pixels.size.x as usize, |y, row| {
            for (x, value) in (0..).zip(row) {
                // Unknown ground stays NaN.
                *value *= f32::from(!layer.is_covered(pixels.centre(UVec2::new(x, y as u32)).0));
            }
        });
    }
}

/// Shades one block under any number of suns. Results run row by row from the north, with NaN on unknown ground.
pub struct BlockShader {
    scene: Scene,
    ceiling: Ceiling,
    ticks: Vec<[u32; LANES]>,
}

/// What does not change with the sun.
struct Scene {
    block: Block,
    rings: Vec<Ring>,
    relief: Relief,
    mosaics: Vec<Mosaic>,
    /// For a patch that is too wide to sweep.
    around: Surroundings,
    /// The pixels' centres in texels from the patch's centre. The last column is repeated to fill its lanes.
    east: Vec<Lanes>,
    south: Vec<f32>,
    ground: Vec<Ground>,
}

impl BlockShader {
    /// Stitches the tiles and finds the ground under each pixel.
    pub fn new(BlockTerrain { block, tiles }: &BlockTerrain) -> Self {
        let (patch, size) = (block.patch, block.pixels.size);
        let rings = patch.rings();
        let of_ring = |ring: &Ring| ring.tiles.ids().filter_map(|id| tiles.get(&id));
        let relief = Relief {
            lowest: of_ring(&rings[0]).fold(f32::INFINITY, |lowest, tile| lowest.min(tile.lowest())).into(),
            highest: (rings.iter())
                .map(|ring| of_ring(ring).fold(Tile::VOID, |highest, tile| highest.max(tile.highest())).into())
                .collect(),
        };
        let mosaics: Vec<_> = rings.iter().map(|ring| Mosaic::new(&patch, ring.tiles, tiles)).collect();
        let offset =
            |x, y| ((block.pixels.centre(UVec2::new(x, y)).0 - patch.area.centre.0) * patch.texels()).as_vec2();
        let east: Vec<_> =
            (0..size.x).step_by(LANES).map(|x| lanes(|lane| offset((x + lane as u32).min(size.x - 1), 0).x)).collect();
        let south: Vec<_> = (0..size.y).map(|y| offset(0, y).y).collect();
        let ground = parallel::collect(east.len() * south.len(), |index| {
            Ground::new(mosaics[0].sample(&east[index % east.len()], &[south[index / east.len()]; LANES]))
        });
        let around = Surroundings::new(patch, tiles);
        let scene = Scene { block: block.clone(), rings, relief, mosaics, around, east, south, ground };
        Self { scene, ceiling: Ceiling::default(), ticks: Vec::new() }
    }

    /// The share of the sun's disc that shows; unless `soft`, 1 or 0 by its centre.
    pub fn sunlight(&mut self, sun: Sun, soft: bool) -> Vec<f32> {
        let mut light = vec![[0.0; LANES]; self.scene.ground.len()];
        let spread = if soft { DISC_RADIUS } else { Degrees(0.0) };
        self.scene.shade(&mut self.ceiling, sun, spread, &mut light, |light, clearance| {
            *light = match soft {
                true => clearance.map(disc_share),
                false => lanes(|lane| if clearance[lane] > 0.0 { 1.0 } else { 0.0 }),
            };
        });
        self.scene.image(light.as_flattened(), |light| light)
    }

    /// Adds `hours` to every pixel that sees the centre of `sun`.
    pub fn add_hours(&mut self, sun: Sun, hours: f64) {
        let ticks = (hours * TICKS_PER_HOUR).round() as u32;
        self.ticks.resize(self.scene.ground.len(), [0; LANES]);
        self.scene.shade(&mut self.ceiling, sun, Degrees(0.0), &mut self.ticks, |sums, clearance| {
            *sums = lanes(|lane| sums[lane].wrapping_add(if clearance[lane] > 0.0 { ticks } else { 0 }));
        });
    }

    /// The hours that were added, after which the count starts again.
    pub fn take_hours(&mut self) -> Vec<f32> {
        let mut ticks = std::mem::take(&mut self.ticks);
        ticks.resize(self.scene.ground.len(), [0; LANES]);
        self.scene.image(ticks.as_flattened(), |ticks| (f64::from(ticks) / TICKS_PER_HOUR) as f32)
    }

    /// The ground's rise over run toward the east and the south at each pixel, for drawing relief.
    pub fn gradients(&self) -> Vec<[f32; 2]> {
        let Scene { block, mosaics, east, south, .. } = &self.scene;
        let span = (block.pixels.pixel_size().x * block.patch.texels() / 2.0).max(block.patch.lead()).max(0.75);
        let rows = parallel::collect(south.len(), |y| {
            let place = block.pixels.centre(UVec2::new(0, y as u32)).to_lon_lat();
            let run = (2.0 * span * place.metres_per_unit().x / block.patch.texels()) as f32;
            let gradients = east.iter().flat_map(|east| {
                let at =
                    |dx: f64, dy: f64| mosaics[0].sample(&east.map(|x| x + dx as f32), &[south[y] + dy as f32; LANES]);
                let pairs = [(at(-span, 0.0), at(span, 0.0)), (at(0.0, -span), at(0.0, span))];
                lanes(|lane| {
                    pairs.map(|(from, to)| (from[lane], to[lane])).map(|(from, to)| {
                        if Tile::is_ground(from) && Tile::is_ground(to) { (to - from) / run } else { 0.0 }
                    })
                })
            });
            gradients.take(block.pixels.size.x as usize).collect::<Vec<_>>()
        });
        rows.concat()
    }
}

impl Scene {
    /// Calls `apply` with the radians by which the sun clears the skyline, unless it is night throughout. They are
    /// exact within `spread`.
    fn shade<T: Send>(
        &self,
        ceiling: &mut Ceiling,
        sun: Sun,
        spread: Degrees,
        items: &mut [T],
        apply: impl Fn(&mut T, &Lanes) + Sync,
    ) {
        let (Block { patch, pixels, .. }, width) = (&self.block, self.east.len());
        if patch.is_wide() {
            return parallel::for_each_run(items, width, |y, row| {
                for (x, item) in row.iter_mut().enumerate() {
                    apply(item, &lanes(|lane| self.march_alone(sun, spread, (x, lane), y)));
                }
            });
        }
        let Some(sweep) = Sweep::new(patch, &self.rings, &self.relief, sun, spread) else { return };
        let slopes = Slopes::new(&sweep);
        // Choosing occluders for the disc's lower edge keeps those that hide only a part of it.
        let middle = slopes.at_centre((self.relief.lowest + self.relief.highest[0]) / 2.0);
        let centre = sweep.to_frame((pixels.area.centre.0 - patch.area.centre.0) * patch.texels());
        let half_size = pixels.area.half_size * patch.texels() + patch.padding() + 3.0;
        ceiling.sweep(&sweep, &self.mosaics, (middle.atan() - spread.radians()).tan(), (centre, half_size));
        let pass = Pass {
            frame: Frame::new(&sweep),
            ceiling,
            slopes: &slopes,
            mosaic: &self.mosaics[0],
            lead: patch.lead() as f32,
            lowest: self.relief.lowest as f32,
            depth: spread.radians() as f32,
        };
        parallel::for_each_run(items, width, |y, row| {
            shade_row(&pass, (&self.east, self.south[y]), &self.ground[y * width..], row, &apply);
        });
    }

    /// The clearance of one pixel under its own sun.
    fn march_alone(&self, sun: Sun, spread: Degrees, (x, lane): (usize, usize), y: usize) -> f32 {
        let height = self.ground[y * self.east.len() + x].height[lane];
        let offset = DVec2::new(self.east[x][lane].into(), self.south[y].into());
        let position = Mercator(self.block.patch.area.centre.0 + offset / self.block.patch.texels());
        let (place, eye) = (position.to_lon_lat(), f64::from(height));
        let seen = sun.position(place, eye);
        let altitude = seen.altitude.radians();
        let [lower, upper] =
            [-1.0, 1.0].map(|side| (altitude + side * (spread.radians() + 1e-6)).clamp(-1.57, 1.57).tan());
        if !Tile::is_ground(height) || upper < sea_horizon_slope(eye) {
            return -PI;
        }
        let ray = Ray::new(position, place, seen.azimuth);
        (altitude - self.around.steepest(&ray, eye, lower.max(sea_horizon_slope(eye)), upper).atan()) as f32
    }

    /// Values without the lanes that fill up each row.
    fn image<T: Copy + Sync>(&self, items: &[T], value: impl Fn(T) -> f32 + Sync) -> Vec<f32> {
        let (size, stride) = (self.block.pixels.size, self.east.len() * LANES);
        let mut image = vec![0.0; size.element_product() as usize];
        parallel::for_each_run(&mut image, size.x as usize, |y, row| {
            let heights = self.ground[y * self.east.len()..].iter().flat_map(|ground| ground.height);
            for ((pixel, &item), height) in row.iter_mut().zip(&items[y * stride..]).zip(heights) {
                *pixel = if Tile::is_ground(height) { value(item) } else { f32::NAN };
            }
        });
        image
    }
}

/// The share of the sun's disc that shows when its centre clears a straight skyline by so many radians.
fn disc_share(clearance: f32) -> f32 {
    match clearance / DISC_RADIUS.radians() as f32 {
        ..=-1.0 => 0.0,
        1.0.. => 1.0,
        x => 0.5 + (x * (1.0 - x * x).sqrt() + x.asin()) / PI,
    }
}
