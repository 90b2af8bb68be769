//! Whole views of analytic terrain, drawn through EGL.

mod markers;
mod shadows;
mod soft_edge;
mod squares;

use std::{io::Cursor, sync::Arc, time::Duration};

use glam::{DMat4, DVec2, DVec3, UVec2};

use super::{Camera, Freshness, LiveView, Style, Subject, TileSupply, gl::Egl};
use crate::{
    block_on,
    geo::{Area, Degrees, Grid, LonLat, Mercator, TileId, texels_at},
    sun::{Sun, SunPosition},
    terrain::{Task, Terrain, TerrainError, Tile, TileJson, TileSet, TileStore},
};

const STYLE: Style = Style { colour: DVec3::ZERO, opacity: 1.0, relief: None, form: None };

/// Terrarium images of a height that depends on the metres east and north of `origin`.
struct Land<F> {
    origin: LonLat,
    size: u32,
    height: F,
}

impl<F: Fn(DVec2) -> f64 + Send + Sync> TileStore for Land<F> {
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>> {
        let (border, origin) = (f64::from(self.size % 256 / 2), id.area().nearest_copy(self.origin.to_mercator()));
        let (corner, pixel) = (id.area().extent().0, 2.0 * id.area().half_size / f64::from(self.size / 256 * 256));
        let metres = self.origin.metres_per_unit() * DVec2::new(1.0, -1.0);
        let image = image::RgbImage::from_fn(self.size, self.size, |x, y| {
            let position = corner + (UVec2::new(x, y).as_dvec2() + 0.5 - border) * pixel;
            let value = ((self.height)((position - origin.0) * metres) + 32_768.0) * 256.0;
            let [_, red, green, blue] = (value as u32).to_be_bytes();
            image::Rgb([red, green, blue])
        });
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        Box::pin(async { Ok(Some(png.into_inner())) })
    }
}

impl TileSupply for Terrain {
    fn freshness(&self, _: TileId) -> Freshness {
        Freshness::Exact
    }

    fn tile(&self, id: TileId, _: Freshness) -> Option<Arc<Tile>> {
        block_on(Terrain::tile(self, id)).ok()
    }

    fn is_covered(&self) -> bool {
        self.coverage().covered
    }
}

/// MapLibre's camera for what shows `area` from above, once it is pitched and turned by so many degrees.
fn tilted(area: Area, size: [u32; 2], pitch: f64, bearing: f64) -> Camera {
    let (size, distance) = (UVec2::from(size).as_dvec2(), 3.0 * area.half_size.y);
    let metre = 1.0 / area.centre.to_lon_lat().metres_per_unit().x;
    let lens = DMat4::from_cols_array_2d(&[
        [3.0 * size.y / size.x, 0.0, 0.0, 0.0],
        [0.0, -3.0, 0.0, 0.0],
        [0.0, 0.0, -1.001, -1.0],
        [0.0, 0.0, -0.02 * distance, 0.0],
    ]);
    let matrix = lens
        * DMat4::from_translation(-distance * DVec3::Z)
        * DMat4::from_rotation_x(pitch.to_radians())
        * DMat4::from_rotation_z(-bearing.to_radians())
        * DMat4::from_translation(-area.centre.0.extend(0.0))
        * DMat4::from_scale(DVec3::new(1.0, 1.0, metre));
    Camera { matrix, right: DVec2::from_angle(bearing.to_radians()), ..Camera::overhead(area, size, 1.0) }
}

/// A terrain, a live view, and the place that heights and suns refer to.
struct Site {
    origin: LonLat,
    terrain: Terrain,
    live: LiveView,
}

/// The share of the sun's disc at each pixel.
struct Picture {
    origin: LonLat,
    grid: Grid,
    shares: Vec<f32>,
}

impl Site {
    /// `zoom` is the finest terrain zoom, whatever the images' `size`.
    fn new(origin: LonLat, zoom: u8, size: u32, height: impl Fn(DVec2) -> f64 + Send + Sync + 'static) -> Self {
        let maxzoom = Some(zoom - u8::from(size > 256));
        let description = TileJson { tile_size: Some(size), maxzoom, ..TileJson::default() };
        let tiles = block_on(TileSet::new(description, Arc::new(Land { origin, size, height }))).unwrap();
        Self { origin, terrain: Terrain::new(tiles), live: LiveView::new(Egl::gl().unwrap()).unwrap() }
    }

    /// The sun that appears at this altitude from `height` metres at the origin.
    fn sun(&self, altitude: f64, azimuth: f64, height: f64) -> Sun {
        let standing = |altitude| {
            Sun::standing(SunPosition { altitude: Degrees(altitude), azimuth: Degrees(azimuth) }, self.origin)
        };
        let seen = |guess| standing(guess).position(self.origin, height).altitude.0;
        standing((0..8).fold(altitude, |guess, _| guess + altitude - seen(guess)))
    }

    /// Looks down on the origin at one of MapLibre's zooms.
    fn look(&mut self, zoom: f64, size: [u32; 2]) -> &mut Self {
        self.look_for(zoom, size, false)
    }

    fn look_for(&mut self, zoom: f64, size: [u32; 2], markers: bool) -> &mut Self {
        let size = UVec2::from(size).as_dvec2();
        let half_size = size / (texels_at(2) * zoom.exp2());
        let area = Area { centre: self.origin.to_mercator(), half_size, right: DVec2::X };
        self.live.look(Camera::overhead(area, size, 1.0), self.terrain.coverage().max_zoom, 1.0, markers);
        self
    }

    fn shade(&mut self, sun: Sun) -> Picture {
        let subject = Subject { sun, period: None, style: STYLE };
        assert!(self.live.prepare(&self.terrain, &subject, Duration::MAX, 0).unwrap());
        let (grid, shares) = self.live.values().unwrap();
        Egl::gl().unwrap().finish().unwrap();
        Picture { origin: self.origin, grid, shares }
    }

    fn shade_from(&mut self, altitude: f64, azimuth: f64) -> Picture {
        self.shade(self.sun(altitude, azimuth, 0.0))
    }
}

impl Picture {
    /// The share at so many metres east and north of the origin.
    fn at(&self, east: f64, north: f64) -> f32 {
        let position = self.origin.to_mercator().0 + DVec2::new(east, -north) / self.origin.metres_per_unit();
        let pixel = ((self.grid.area.local(Mercator(position)) + 1.0) / 2.0 * self.grid.size.as_dvec2()).as_uvec2();
        self.shares[(pixel.y * self.grid.size.x + pixel.x) as usize]
    }

    /// The shade, in pixels.
    fn shaded(&self) -> f32 {
        self.shares.iter().map(|share| 1.0 - share).sum()
    }
}
