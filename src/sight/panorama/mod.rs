//! The view from a place: its ridges, one behind the other.

use super::{Options, SightError};
use crate::{
    geo::{Area, Degrees, LonLat, Mercator, OPTICAL_RADIUS, sea_horizon_slope},
    parallel,
    platform::offload,
    sun::SunPosition,
    terrain::{Terrain, Tile},
    visibility::{
        MAX_REACH, Patch, Ring,
        rays::{Ray, clears_after},
        ring_tiles::RingTiles,
    },
};

/// The metres at which the nearest band ends. Each further one ends the same factor farther out.
const FIRST_BAND: f64 = 30.0;

/// A listed summit lies off the data's own by some metres, and far texels are wide. So ground within so many metres of
/// it, or within this share of its distance, is its own.
const OWN_GROUND: (f64, f64) = (200.0, 0.02);

/// An eye with the terrain within 200 km of it.
pub struct Viewpoint {
    at: LonLat,
    eye: f64,
    patch: Patch,
    rings: Vec<Ring>,
    ring_tiles: Vec<(RingTiles, f64)>,
}

/// The highest that is seen toward one azimuth, of all the ground out to the end of a band of distances.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ridge {
    /// Degrees above the horizontal.
    pub altitude: f32,
    /// Metres from the eye.
    pub distance: f32,
}

impl Viewpoint {
    /// The azimuths of a panorama, at even steps clockwise from north.
    pub const COLUMNS: usize = 2880;
    /// Its bands of distance, from the nearest.
    pub const BANDS: usize = 56;

    /// Reads the terrain that [`Place::survey`](super::Place::survey) does, for an eye so many metres above sea level.
    pub async fn survey(terrain: &Terrain, at: LonLat, eye: f64, options: &Options) -> Result<Self, SightError> {
        let eye = crate::sight::Target::above_sea(at, eye)?.top;
        let position = at.to_mercator().0;
        let position = position.with_x(position.x.rem_euclid(1.0));
        let patch =
            Patch::new(Area::between(position, position), options.zoom_over(terrain), terrain.coverage().max_zoom);
        let rings = patch.rings();
        let ids = patch.tile_ids();
        if let Some(limit) = options.max_tiles.filter(|&limit| ids.len() > limit) {
            return Err(SightError::TooManyTiles { limit, zoom: patch.zoom });
        }
        let tiles = terrain.tiles(ids).await?;
        let ring_tiles = |ring: &Ring| {
            let highest = ring.tiles.ids().filter_map(|id| tiles.get(&id)).map(|tile| tile.highest());
            (RingTiles::new(ring.tiles, &tiles), highest.fold(Tile::VOID, f32::max).into())
        };
        Ok(Self { at, eye, patch, ring_tiles: rings.iter().map(ring_tiles).collect(), rings })
    }

    /// For each of [`Viewpoint::COLUMNS`], its [`Viewpoint::BANDS`]. The last band is the skyline.
    pub async fn ridges(self) -> Vec<Ridge> {
        let columns = offload(move || parallel::collect(Self::COLUMNS, |column| self.column(column))).await;
        columns.concat()
    }

    fn column(&self, column: usize) -> Vec<Ridge> {
        let growth = (MAX_REACH / FIRST_BAND).powf(1.0 / (Self::BANDS - 1) as f64);
        let ridge = |(slope, distance): (f64, f64)| Ridge {
            altitude: slope.atan().to_degrees() as f32,
            distance: distance as f32,
        };
        let (mut bands, mut end, mut highest) = (Vec::with_capacity(Self::BANDS), FIRST_BAND, (f64::MIN, 0.0));
        self.rises(Degrees(360.0 * column as f64 / Self::COLUMNS as f64), MAX_REACH, |slope, distance| {
            while distance > end && bands.len() < Self::BANDS - 1 {
                bands.push(ridge(highest));
                end *= growth;
            }
            highest = (slope, distance);
        });
        bands.resize(Self::BANDS - 1, ridge(highest));
        let sea = sea_horizon_slope(self.eye);
        bands.push(ridge(if highest.0 < sea { (sea, -sea * OPTICAL_RADIUS) } else { highest }));
        bands
    }

    /// Where the ground at a place is seen, and its metres from the eye; nothing if it is hidden or unknown.
    pub fn sighting(&self, place: LonLat) -> Option<(SunPosition, f64)> {
        let (azimuth, distance) =
            (self.at.azimuth_to(place), self.at.to_earth_fixed().distance(place.to_earth_fixed()));
        let (own, mut top) = (OWN_GROUND.0.max(OWN_GROUND.1 * distance), None);
        if !(2.0 * own..MAX_REACH).contains(&distance) {
            return None;
        }
        self.rises(azimuth, distance + own, |slope, away| top = (away > distance - own).then_some(slope));
        top.map(|slope| (SunPosition { altitude: Degrees::from_radians(slope.atan()), azimuth }, distance))
    }

    /// Shows `seen` the slope and the metres of all ground toward an azimuth that rises above what is nearer.
    fn rises(&self, azimuth: Degrees, reach: f64, mut seen: impl FnMut(f64, f64)) {
        let ray = Ray::new(Mercator(self.patch.area.centre.0), self.at, azimuth);
        let (texel, mut steepest) = (self.at.metres_per_unit().x / self.patch.texels(), -100.0);
        for (((ring_tiles, highest), ring), (from, to)) in
            self.ring_tiles.iter().zip(&self.rings).zip(ray.ring_ranges(&self.patch, &self.rings))
        {
            let step = texel * f64::from(1 << (self.patch.zoom - ring.tiles.zoom)) / 2.0;
            let (mut distance, end) = (from, to.min(reach).min(clears_after(highest - self.eye, steepest)));
            while distance <= end {
                let height = ring_tiles.height(ray.at(distance));
                let rise = f64::from(height) - self.eye - distance * distance / (2.0 * OPTICAL_RADIUS);
                if rise > steepest * distance && Tile::is_ground(height) {
                    steepest = rise / distance;
                    seen(steepest, distance);
                }
                distance += step;
            }
        }
    }
}
